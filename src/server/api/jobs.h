#pragma once
#include "server/api/services.h"

// What the routes about jobs share.
namespace blastcell::api {

// Queues a job as the caller's, and returns it in brief.
Expected<model::Job> SubmitJob(Services& services, Call& call, const model::Submission& submission,
                               TempFolder inputs);
// An earlier job's inputs, to run them again.
Expected<TempFolder> InputsOf(Services& services, Call& call, const std::string& job);

// The kind of the job with this id.
Expected<const jobs::Kind*> KindOfJob(Services& services, const std::string& job);

// Secret options, such as passwords, are for the job's owner alone.
model::Job AsSeenBy(const Caller& caller, model::Job job, const jobs::Kinds& kinds);

}  // namespace blastcell::api

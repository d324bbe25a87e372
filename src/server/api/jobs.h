#pragma once
#include "server/api/services.h"

// What the routes about jobs share.
namespace blastcell::api {

// Queues a job as the caller's, and returns its record.
Expected<Json> SubmitJob(Services& services, Call& call, Json request, TempFolder inputs);
// An earlier job's inputs, to run them again.
Expected<TempFolder> InputsOf(Services& services, Call& call, const std::string& job);

Json JobJson(Json record, const Caller& caller);  // Passwords are for its owner alone.
Json BriefJobJson(Json record);                   // Without its options and its log.

// Whether a file of a job's output is one that we wrote about the run. The others hold what the
// sample dropped, sent or had in memory, which `read` keys do not get.
bool IsReportFile(std::string_view name);

}  // namespace blastcell::api

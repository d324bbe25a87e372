#pragma once
#include "model/job.h"
#include "model/progress.h"
#include "server/client/client.h"

namespace blastcell::cli {

// Hands on a job's progress until it ends, also across a restart of the server.
Expected<model::Job> FollowJob(client::Client& api, const std::string& id,
                               const std::function<void(const model::ProgressEvent&)>& tell);
Status CheckDone(const model::Job& job);  // The error of an ended job that has no report.

}  // namespace blastcell::cli

#pragma once
#include <functional>

#include "jobs/runner.h"

namespace blastcell::api {

// Visits the jobs' records, the newest first, until `visit` returns false. Few are held at a time.
Status WalkJobs(jobs::Runner& runner, const std::function<bool(Json& record)>& visit);

}  // namespace blastcell::api

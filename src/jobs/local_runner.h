#pragma once
#include "jobs/job.h"
#include "jobs/runner.h"

namespace blastcell::jobs {

// The runner of a single host, which keeps its jobs in the state folder and runs each on a thread.
// It takes up those that an earlier server left unfinished. Destruction suspends it, and waits for
// the running jobs to return.
Expected<std::unique_ptr<Runner>> OpenLocalRunner(Facilities facilities, store::Store& store,
                                                  Kinds kinds, size_t parallelism);

}  // namespace blastcell::jobs

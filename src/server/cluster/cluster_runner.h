#pragma once
#include "jobs/runner.h"
#include "server/cluster/fleet.h"

namespace blastcell::cluster {

// The runner of a server in a cluster. It leaves the jobs to the workers, and keeps nothing that
// other servers lack.
std::unique_ptr<jobs::Runner> OpenClusterRunner(Fleet& fleet, jobs::Kinds kinds, Path scratch);

}  // namespace blastcell::cluster

#pragma once
#include "jobs/triage/prepared_version.h"

namespace blastcell::triage {

// Runs the PoC under the tracer, outside the counts, to see whether it gets to the target. An error
// is a failure of the lab.
Expected<Reach> FindReach(const PreparedVersion& prepared);

}  // namespace blastcell::triage

#pragma once
#include "jobs/detonate/detonation.h"

namespace blastcell::detonate {

// As RunSample, and then runs each branch. The report has theirs in `branches`, and their findings
// among its own.
Expected<Report> RunWithBranches(const RunSetup& setup, std::vector<Doubt>& doubts);

}  // namespace blastcell::detonate

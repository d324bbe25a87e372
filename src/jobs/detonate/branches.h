#pragma once
#include "jobs/detonate/detonation.h"

namespace blastcell::detonate {

// As RunSample, and then runs each branch. The report has theirs in `branches`, and their findings
// among its own. A branch that is asked for during the run starts at once, beside it.
Expected<Report> RunWithBranches(const RunSetup& setup, std::vector<Doubt>& doubts);

// Notes each request for a branch that came when no run could take it.
void NoteUntakenRequests(const JobSetup& job, Report& report);

}  // namespace blastcell::detonate

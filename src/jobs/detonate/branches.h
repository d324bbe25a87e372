#pragma once
#include "jobs/detonate/detonation.h"

namespace blastcell::detonate {

// Below a trial's output: the evidence of the run before an escalation.
inline constexpr char kFirstRunFolder[] = "first-run";

// As RunSample, and then runs each branch. The report has theirs in `branches`, and their findings
// among its own.
Expected<Json> RunWithBranches(const Trial& trial, std::vector<Doubt>& doubts);

}  // namespace blastcell::detonate

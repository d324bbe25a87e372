#pragma once
#include "jobs/detonate/report.h"

// How a report within a report (a member, a phase, a branch, a first run) bears on the whole.
namespace blastcell::detonate {

// Adds a judged part's problems, signatures, flows and indicators to `whole`, under its name.
void LiftFindings(Report& whole, const Report& part, const std::string& name);
// The doubt that an inconclusive part casts on the whole.
void LiftDoubt(std::vector<Doubt>& doubts, const Judgement& part, const std::string& name);

}  // namespace blastcell::detonate

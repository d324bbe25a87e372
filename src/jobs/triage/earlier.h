#pragma once
#include "jobs/job.h"
#include "jobs/triage/report.h"

namespace blastcell::triage {

// The signatures that tell one bug from another. A crash without frames has none.
std::vector<std::string> TellingSignatures(const Report& report);
// Names the stored triages that have the same PoC, or one of those signatures.
void AddEarlierReports(Report& report, const jobs::Context& job);

}  // namespace blastcell::triage

#pragma once
#include "jobs/firmware/report.h"

namespace blastcell::firmware {

// The words that --fail-on knows, and those that hold for a report.
std::vector<std::string> KnownOutcomes();
std::vector<std::string> Outcomes(const Report& report);

// Makes a finished report, and both sides of a diff, incomplete for `problem`. Findings stay, and
// every case that ran becomes an error.
void MarkDisturbed(Report& report, const std::string& problem);

}  // namespace blastcell::firmware

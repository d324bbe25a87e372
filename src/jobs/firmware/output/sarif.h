#pragma once
#include "jobs/firmware/report.h"

namespace blastcell::firmware {

// Findings, known vulnerabilities, failed cases and a failed boot. Of a diff, its second image's.
std::string AsSarif(const Report& report);

}  // namespace blastcell::firmware

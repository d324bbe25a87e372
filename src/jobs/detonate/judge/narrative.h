#pragma once
#include "jobs/detonate/report.h"

namespace blastcell::detonate {

// The `summary` of a report: a sentence for each of its worst findings, and one with its counts.
std::vector<std::string> Narrate(const Report& report);

}  // namespace blastcell::detonate

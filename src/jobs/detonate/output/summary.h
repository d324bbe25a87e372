#pragma once
#include "jobs/detonate/report.h"

namespace blastcell::detonate {

// A report for a terminal: printable, defanged, and about a screen long.
std::string Summary(const Report& report);

}  // namespace blastcell::detonate

#pragma once
#include "jobs/detonate/report.h"

// Whether a run is followed by another.
namespace blastcell::detonate {

// Why to run it on the deep tier too. Empty if that has nothing to add.
std::string WhyEscalate(const Report& report);
// For a run in which the lab did not keep up. One that found something is kept.
bool WorthRepeating(const Report& report);

}  // namespace blastcell::detonate

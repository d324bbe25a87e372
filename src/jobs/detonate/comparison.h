#pragma once
#include "jobs/detonate/report.h"
#include "report/comparable.h"

namespace blastcell::detonate {

// What a replay compares: the report, and each report within it.
void AddComparable(const Report& report, report::Comparable& comparable);
// What `run` did and `main` did not, and the reverse.
Differences CompareRuns(const Report& run, const Report& main);

}  // namespace blastcell::detonate

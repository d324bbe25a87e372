#pragma once
#include "jobs/firmware/report.h"
#include "report/comparable.h"

// What a replay of a firmware job holds fixed, and what it compares.
namespace blastcell::firmware {

void PinOptions(const Report& report, Options& options);
void AddComparableFacts(const Report& report, report::Comparable& facts);

}  // namespace blastcell::firmware

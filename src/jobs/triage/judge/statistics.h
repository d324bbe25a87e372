#pragma once
#include <cstdint>

namespace blastcell::triage {

struct Interval {
  double low = 0;
  double high = 1;
};

// The exact (Clopper-Pearson) two-sided 95% interval of a rate.
Interval Interval95(uint64_t hits, uint64_t attempts);

// How many attempts leave a bug that hits at `rate` a chance of at most 1% to go unseen: from 3
// to 1,000.
uint64_t AttemptsToSee(double rate);

}  // namespace blastcell::triage

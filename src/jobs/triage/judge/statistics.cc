#include "jobs/triage/judge/statistics.h"

#include <algorithm>
#include <cmath>

namespace blastcell::triage {
namespace {

// The chance of at most `hits` in `attempts`, for a rate strictly between 0 and 1.
double AtMost(uint64_t hits, uint64_t attempts, double rate) {
  const auto n = static_cast<double>(attempts);
  const double log_odds = std::log(rate) - std::log1p(-rate);
  double log_term = n * std::log1p(-rate);
  double sum = std::exp(log_term);
  for (uint64_t count = 1; count <= hits; ++count) {
    const auto k = static_cast<double>(count);
    log_term += std::log((n - k + 1) / k) + log_odds;
    sum += std::exp(log_term);
  }
  return sum;
}

double UpperBound(uint64_t hits, uint64_t attempts) {
  if (hits >= attempts) return 1;
  double low = 0, high = 1;
  for (int step = 0; step < 45; ++step) {
    const double middle = (low + high) / 2;
    (AtMost(hits, attempts, middle) > 0.025 ? low : high) = middle;
  }
  return high;
}

}  // namespace

Interval Interval95(uint64_t hits, uint64_t attempts) {
  return {1 - UpperBound(attempts - hits, attempts), UpperBound(hits, attempts)};
}

uint64_t AttemptsToSee(double rate) {
  const double needed = std::log(0.01) / std::log1p(-std::clamp(rate, 1e-6, 0.99));
  return static_cast<uint64_t>(std::clamp(std::ceil(needed), 3.0, 1000.0));
}

}  // namespace blastcell::triage

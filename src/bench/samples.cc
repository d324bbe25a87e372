#include "bench/samples.h"

#include <algorithm>
#include <cmath>

namespace blastcell::bench {

double Rounded(double value) { return std::round(value * 1000) / 1000; }

double Samples::Percentile(double percent) const {
  std::vector<double> sorted = values_;
  std::ranges::sort(sorted);
  const auto rank =
      static_cast<size_t>(std::ceil(percent / 100 * static_cast<double>(sorted.size())));
  return sorted.at(std::max<size_t>(rank, 1) - 1);
}

Percentiles Samples::Summary() const {
  return {Rounded(Median()), Rounded(Percentile(99)), values_.size()};
}

}  // namespace blastcell::bench

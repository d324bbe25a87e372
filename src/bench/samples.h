#pragma once
#include <vector>

#include "base/json_fwd.h"

namespace blastcell::bench {

// Repeated measurements of one thing.
class Samples {
 public:
  Samples() = default;
  explicit Samples(double only) : values_{only} {}
  void Add(double value) { values_.push_back(value); }
  [[nodiscard]] double Percentile(double percent) const;  // By nearest rank.
  [[nodiscard]] double Median() const { return Percentile(50); }
  [[nodiscard]] Json Summary() const;  // p50, p99 and n.

 private:
  std::vector<double> values_;
};

double Rounded(double value);  // To three decimals.

}  // namespace blastcell::bench

#pragma once
#include <vector>

#include "codec/describe.h"

namespace blastcell::bench {

struct Percentiles {
  double p50 = 0;
  double p99 = 0;
  uint64_t n = 0;

  static void Annotate(codec::Notes<Percentiles>& notes) {
    notes(&Percentiles::p99).About("By nearest rank: of up to 99 measurements, the largest.");
  }
};
BOOST_DESCRIBE_STRUCT(Percentiles, (), (p50, p99, n))

// Repeated measurements of one thing.
class Samples {
 public:
  Samples() = default;
  explicit Samples(double only) : values_{only} {}
  void Add(double value) { values_.push_back(value); }
  [[nodiscard]] double Percentile(double percent) const;  // By nearest rank.
  [[nodiscard]] double Median() const { return Percentile(50); }
  [[nodiscard]] Percentiles Summary() const;

 private:
  std::vector<double> values_;
};

double Rounded(double value);  // To three decimals.

}  // namespace blastcell::bench

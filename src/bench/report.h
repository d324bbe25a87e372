#pragma once
#include "bench/samples.h"
#include "model/envelope.h"

namespace blastcell::bench {

// The two sides of one ratio.
struct Figure {
  std::string unit;
  Percentiles ours;
  Percentiles baseline;
  double target = 0;
  bool met = false;
};
BOOST_DESCRIBE_STRUCT(Figure, (), (unit, ours, baseline, target, met))

using Value = std::variant<int64_t, double, std::string, Percentiles>;
using Values = std::map<std::string, Value>;
using Detail = std::variant<int64_t, double, std::string, Values, codec::Any>;

struct Host : model::Environment {
  std::string host_processor;
  uint64_t host_cpus = 0;

  static void Annotate(codec::Notes<Host>& notes) { notes.Name("BenchEnvironment"); }
};
BOOST_DESCRIBE_STRUCT(Host, (model::Environment), (host_processor, host_cpus))

struct Report : model::Envelope {
  Host environment;
  std::string suite;
  std::map<std::string, double> ratios;
  std::map<std::string, Figure> figures;
  std::optional<std::map<std::string, Detail>> details;

  static void Annotate(codec::Notes<Report>& notes) {
    notes.Name("BenchReport");
    notes(&Report::ratios).About("Our median over the baseline's, in the same run.");
    notes(&Report::details).About("What else the suite measured.");
  }
};
BOOST_DESCRIBE_STRUCT(Report, (model::Envelope), (environment, suite, ratios, figures, details))

}  // namespace blastcell::bench

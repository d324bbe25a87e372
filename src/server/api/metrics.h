#pragma once
#include <cstdint>
#include <map>
#include <mutex>
#include <string>

namespace blastcell::api {

// Counts and times of calls. Labels come from our own routes, never from a request. Thread-safe.
class Metrics {
 public:
  void Record(const std::string& method, const std::string& route, int status, double seconds);
  std::string Text();  // In Prometheus's text format.

 private:
  static constexpr double kBounds[] = {0.005, 0.025, 0.1, 0.5, 2.5, 10, 60};
  struct Series {
    std::map<int, uint64_t> by_status;
    uint64_t within[std::size(kBounds)] = {};
    uint64_t count = 0;
    double seconds = 0;
  };
  std::mutex mutex_;
  std::map<std::string, Series> by_labels_;
};

// One gauge; `values` maps labels such as `state="running"`, or "" for none, to a value.
std::string GaugeText(const std::string& name, const std::string& help,
                      const std::map<std::string, uint64_t>& values);

}  // namespace blastcell::api

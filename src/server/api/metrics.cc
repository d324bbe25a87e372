#include "server/api/metrics.h"

#include <charconv>

#include "base/cat.h"

namespace blastcell::api {
namespace {

std::string Heading(const std::string& name, const std::string& help, const char* type) {
  return Cat("# HELP ", name, " ", help, "\n# TYPE ", name, " ", type, "\n");
}

std::string Decimal(double value) {
  char digits[32];
  return {digits, std::to_chars(digits, digits + sizeof digits, value).ptr};
}

}  // namespace

void Metrics::Record(const std::string& method, const std::string& route, int status,
                     double seconds) {
  const std::lock_guard lock(mutex_);
  Series& series = by_labels_[Cat("method=\"", method, "\",route=\"", route, "\"")];
  ++series.by_status[status];
  ++series.count;
  series.seconds += seconds;
  for (size_t at = 0; at < std::size(kBounds); ++at) series.within[at] += seconds <= kBounds[at];
}

std::string Metrics::Text() {
  const std::string total = "blastcell_http_requests_total";
  const std::string time = "blastcell_http_request_seconds";
  std::string counts = Heading(total, "Calls, by route and status.", "counter");
  std::string times = Heading(time, "How long calls took.", "histogram");
  const std::lock_guard lock(mutex_);
  for (const auto& [labels, series] : by_labels_) {
    for (const auto& [status, count] : series.by_status) {
      counts += Cat(total, "{", labels, ",status=\"", status, "\"} ", count, "\n");
    }
    const std::string bucket = Cat(time, "_bucket{", labels, ",le=\"");
    for (size_t at = 0; at < std::size(kBounds); ++at) {
      times += Cat(bucket, Decimal(kBounds[at]), "\"} ", series.within[at], "\n");
    }
    times += Cat(bucket, "+Inf\"} ", series.count, "\n");
    times += Cat(time, "_sum{", labels, "} ", Decimal(series.seconds), "\n");
    times += Cat(time, "_count{", labels, "} ", series.count, "\n");
  }
  return counts + times;
}

std::string GaugeText(const std::string& name, const std::string& help,
                      const std::map<std::string, uint64_t>& values) {
  std::string text = Heading(name, help, "gauge");
  for (const auto& [labels, value] : values) {
    text += Cat(name, labels.empty() ? "" : "{" + labels + "}", " ", value, "\n");
  }
  return text;
}

}  // namespace blastcell::api

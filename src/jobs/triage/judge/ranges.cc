#include "jobs/triage/judge/ranges.h"

#include "base/text.h"

namespace blastcell::triage {
namespace {

Range Summarised(Range range) {
  range.at_or_before = !range.after;
  range.summary = Cat(
      range.after ? Cat("introduced after ", *range.after, ", by ") : "introduced at or before ",
      range.introduced,
      range.fixed ? Cat("; no longer reproduces in ", *range.fixed)
                  : Cat("; no fix seen up to ", range.last_affected),
      range.unknown.empty() ? "" : Cat(" (no result for ", Join(range.unknown, ", "), ")"));
  return range;
}

}  // namespace

std::vector<Range> FindRanges(const std::vector<VersionResult>& oldest_first) {
  std::vector<Range> ranges;
  Range range;
  for (const VersionResult& each : oldest_first) {
    if (each.result == Result::kReproduced) {
      if (range.introduced.empty()) range.introduced = each.version;
      range.last_affected = each.version;
    } else if (each.result == Result::kNotReproduced) {
      range.fixed = each.version;
      if (!range.introduced.empty()) ranges.push_back(Summarised(range));
      range = {.after = each.version};
    } else {
      range.unknown.push_back(each.version);
    }
  }
  if (!range.introduced.empty()) ranges.push_back(Summarised(range));
  return ranges;
}

}  // namespace blastcell::triage

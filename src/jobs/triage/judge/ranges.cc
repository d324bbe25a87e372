#include "jobs/triage/judge/ranges.h"

#include <algorithm>

#include "base/text.h"

namespace blastcell::triage {
namespace {

constexpr size_t kMaxUnknownShown = 10;

std::string UnknownOf(const Range& range) {
  if (range.unknown.empty()) return "";
  return Cat(" (no result for ",
             range.unknown.size() > kMaxUnknownShown
                 ? Cat(range.unknown.size(), " versions in or beside it")
                 : Join(range.unknown, ", "),
             ")");
}

// A boundary names one commit only if the commit before it has a result.
std::string CommitSummary(const Range& range, const std::vector<VersionResult>& all) {
  const auto boundary = [&](const std::string& what, const std::string& before,
                            const std::string& at) {
    const auto place = [&](const std::string& name) {
      return std::ranges::find(all, name, &VersionResult::version);
    };
    const auto skipped = place(at) - place(before) - 1;
    return Cat(
        what, " is ", at,
        skipped == 0 ? "" : Cat(", or one of the ", skipped, " before it that have no result"));
  };
  return Cat(range.after ? boundary("the first bad commit", *range.after, range.introduced)
                         : "introduced at or before " + range.introduced,
             "; ",
             range.fixed ? boundary("the fixing commit", range.last_affected, *range.fixed)
                         : "no fix seen up to " + range.last_affected);
}

Range Summarised(Range range, const std::vector<VersionResult>& all, Wording wording) {
  range.at_or_before = !range.after;
  range.summary = wording == Wording::kCommits
                      ? CommitSummary(range, all)
                      : Cat(range.after ? Cat("introduced after ", *range.after, ", by ")
                                        : "introduced at or before ",
                            range.introduced,
                            range.fixed ? Cat("; no longer reproduces in ", *range.fixed)
                                        : Cat("; no fix seen up to ", range.last_affected),
                            UnknownOf(range));
  return range;
}

}  // namespace

std::vector<Range> FindRanges(const std::vector<VersionResult>& oldest_first, Wording wording) {
  std::vector<Range> ranges;
  Range range;
  for (const VersionResult& each : oldest_first) {
    if (each.result == Result::kReproduced) {
      if (range.introduced.empty()) range.introduced = each.version;
      range.last_affected = each.version;
    } else if (each.result == Result::kNotReproduced) {
      range.fixed = each.version;
      if (!range.introduced.empty()) ranges.push_back(Summarised(range, oldest_first, wording));
      range = {.after = each.version};
    } else {
      range.unknown.push_back(each.version);
    }
  }
  if (!range.introduced.empty()) ranges.push_back(Summarised(range, oldest_first, wording));
  return ranges;
}

}  // namespace blastcell::triage

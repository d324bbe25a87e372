#include "jobs/triage/judge/bisect.h"

#include <algorithm>

#include "jobs/triage/judge/statistics.h"

namespace blastcell::triage {
namespace {

bool IsConclusive(const VersionResult& version) {
  return version.result == Result::kReproduced || version.result == Result::kNotReproduced;
}

// The middle one of the untested versions strictly between two.
std::optional<size_t> Middle(const std::vector<VersionResult>& versions, size_t from, size_t to) {
  std::vector<size_t> untested;
  for (size_t i = from + 1; i < to; ++i) {
    if (!versions[i].result) untested.push_back(i);
  }
  return untested.empty() ? std::nullopt : std::optional(untested[untested.size() / 2]);
}

// With no hit so far: the middle of the longest stretch of untested versions.
std::optional<NextStep> SearchUntested(const std::vector<VersionResult>& versions,
                                       uint64_t attempts) {
  size_t longest = 0, end = 0;
  for (size_t i = 0, run = 0; i < versions.size(); ++i) {
    run = !versions[i].result ? run + 1 : 0;
    if (run > longest) longest = run, end = i;
  }
  return longest == 0 ? std::nullopt : std::optional(NextStep{end - longest / 2, attempts});
}

}  // namespace

std::optional<NextStep> Bisect(const std::vector<VersionResult>& versions, uint64_t attempts) {
  // An inconclusive end is replaced by its neighbour.
  const auto usable = [](const VersionResult& version) {
    return version.result != Result::kInconclusive;
  };
  const auto first = std::ranges::find_if(versions, usable);
  if (first == versions.end()) return std::nullopt;
  const auto last = std::find_if(versions.rbegin(), versions.rend(), usable).base() - 1;
  for (const auto end : {first, last}) {
    if (!end->result) return NextStep{size_t(end - versions.begin()), attempts};
  }

  std::optional<double> rate;
  std::vector<size_t> known;
  for (size_t i = 0; i < versions.size(); ++i) {
    if (IsConclusive(versions[i])) known.push_back(i);
    if (versions[i].result != Result::kReproduced) continue;
    const double seen =
        static_cast<double>(versions[i].hits) / static_cast<double>(versions[i].attempts);
    rate = std::min(rate.value_or(1), seen);
  }
  if (!rate) return SearchUntested(versions, attempts);

  const uint64_t enough = AttemptsToSee(*rate);
  const auto lacks = [&](size_t i, uint64_t wanted) {
    return !versions[i].closed && versions[i].attempts < wanted;
  };
  for (const size_t i : known) {
    if (versions[i].result == Result::kNotReproduced && lacks(i, enough))
      return NextStep{i, enough};
  }
  for (size_t k = 1; k < known.size(); ++k) {
    const size_t left = known[k - 1], right = known[k];
    if (versions[left].result == versions[right].result) continue;
    if (const auto middle = Middle(versions, left, right)) return NextStep{*middle, enough};
    for (const size_t side : {left, right}) {
      if (lacks(side, attempts)) return NextStep{side, attempts};
    }
  }
  return std::nullopt;
}

}  // namespace blastcell::triage

#include "jobs/triage/versions.h"

#include <algorithm>
#include <tuple>

#include "base/text.h"
#include "jobs/triage/statistics.h"

namespace blastcell::triage {
namespace {

bool IsDigit(char c) { return c >= '0' && c <= '9'; }
bool IsLetter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }

std::string_view WithoutV(std::string_view version) {
  return version.substr(version.size() > 1 && (version[0] == 'v' || version[0] == 'V') ? 1 : 0);
}

bool IsNumbered(std::string_view version) {
  version = WithoutV(version);
  const size_t digits = std::ranges::find_if_not(version, IsDigit) - version.begin();
  return digits > 0 && (digits == version.size() || !IsLetter(version[digits]));
}

// The runs of digits and of letters, each with a rank, so that these compare as versions do.
enum Rank { kTilde, kDevelopment, kPreRelease, kEnd, kSuffix, kNumber };
std::vector<std::tuple<Rank, size_t, std::string>> SortKey(std::string_view written) {
  std::string version = Lower(WithoutV(written));
  if (version.find(':') == std::string::npos) version.insert(0, "0:");  // Debian's epoch.
  std::vector<std::tuple<Rank, size_t, std::string>> key;
  for (auto at = version.begin(); at != version.end();) {
    if (!IsDigit(*at) && !IsLetter(*at)) {
      if (*at == '~') key.emplace_back(kTilde, 0, "");
      if (*at == '-' && at + 1 != version.end() && IsDigit(at[1])) key.emplace_back(kSuffix, 0, "");
      ++at;
      continue;
    }
    const auto end = std::find_if_not(at, version.end(), IsDigit(*at) ? IsDigit : IsLetter);
    std::string run(at, end);
    at = end;
    if (IsDigit(run[0])) {
      run.erase(0, run.find_first_not_of('0'));
      key.emplace_back(kNumber, run.size(), run);
      continue;
    }
    // 2.0b1 comes before 2.0, but 1.1.1b after 1.1.1.
    const bool numbered = end != version.end() && IsDigit(*end);
    const bool early = run == "alpha" || run == "beta" || run == "rc" || run == "pre" ||
                       (numbered && (run == "a" || run == "b"));
    key.emplace_back(run == "dev" ? kDevelopment : early ? kPreRelease : kSuffix, 0, run);
  }
  key.emplace_back(kEnd, 0, "");
  return key;
}

bool IsConclusive(const Probe& probe) {
  return probe.result == Result::kReproduced || probe.result == Result::kNotReproduced;
}

// The middle one of the untested versions strictly between two.
std::optional<size_t> Middle(const std::vector<Probe>& probes, size_t from, size_t to) {
  std::vector<size_t> untested;
  for (size_t i = from + 1; i < to; ++i) {
    if (probes[i].result == Result::kUntested) untested.push_back(i);
  }
  return untested.empty() ? std::nullopt : std::optional(untested[untested.size() / 2]);
}

// With no hit so far: the middle of the longest stretch of untested versions.
std::optional<NextStep> Search(const std::vector<Probe>& probes, uint64_t attempts) {
  size_t longest = 0, end = 0;
  for (size_t i = 0, run = 0; i < probes.size(); ++i) {
    run = probes[i].result == Result::kUntested ? run + 1 : 0;
    if (run > longest) longest = run, end = i;
  }
  return longest == 0 ? std::nullopt : std::optional(NextStep{end - longest / 2, attempts});
}

}  // namespace

void SortVersions(std::vector<std::string>& versions) {
  if (std::ranges::all_of(versions, IsNumbered)) std::ranges::stable_sort(versions, {}, SortKey);
}

bool Mentions(std::string_view reported, std::string_view version) {
  const std::string text = Cat("  ", Lower(reported), "  ");
  const std::string word = Lower(IsNumbered(version) ? WithoutV(version) : version);
  for (size_t at = 2; (at = text.find(word, at)) != std::string::npos; ++at) {
    const size_t end = at + word.size();
    const bool goes_on = IsDigit(text[end]) || (IsLetter(text[end]) && IsNumbered(version)) ||
                         (text[end] == '.' && IsDigit(text[end + 1]));
    const bool began = IsDigit(text[at - 1]) || (text[at - 1] == '.' && IsDigit(text[at - 2]));
    if (!goes_on && !began) return true;
  }
  return false;
}

std::string_view NameOf(Result result) {
  constexpr std::string_view kNames[] = {"untested", "reproduced", "not_reproduced",
                                         "inconclusive"};
  return kNames[static_cast<int>(result)];
}

std::vector<Range> FindRanges(const std::vector<Probe>& probes) {
  std::vector<Range> ranges;
  Range range;
  for (const Probe& probe : probes) {
    if (probe.result == Result::kReproduced) {
      if (range.introduced.empty()) range.introduced = probe.version;
      range.last_affected = probe.version;
    } else if (probe.result == Result::kNotReproduced) {
      range.fixed = probe.version;
      if (!range.introduced.empty()) ranges.push_back(range);
      range = {.after = probe.version};
    } else {
      range.unknown.push_back(probe.version);
    }
  }
  if (!range.introduced.empty()) ranges.push_back(range);
  return ranges;
}

std::optional<NextStep> Bisect(const std::vector<Probe>& probes, uint64_t attempts) {
  // An inconclusive end is replaced by its neighbour.
  const auto usable = [](const Probe& probe) { return probe.result != Result::kInconclusive; };
  const auto first = std::ranges::find_if(probes, usable);
  if (first == probes.end()) return std::nullopt;
  const auto last = std::find_if(probes.rbegin(), probes.rend(), usable).base() - 1;
  for (const auto end : {first, last}) {
    if (end->result == Result::kUntested) return NextStep{size_t(end - probes.begin()), attempts};
  }

  std::optional<double> rate;
  std::vector<size_t> known;
  for (size_t i = 0; i < probes.size(); ++i) {
    if (IsConclusive(probes[i])) known.push_back(i);
    if (probes[i].result != Result::kReproduced) continue;
    const double seen =
        static_cast<double>(probes[i].hits) / static_cast<double>(probes[i].attempts);
    rate = std::min(rate.value_or(1), seen);
  }
  if (!rate) return Search(probes, attempts);

  const uint64_t enough = AttemptsToSee(*rate);
  const auto lacks = [&](size_t i, uint64_t wanted) {
    return !probes[i].closed && probes[i].attempts < wanted;
  };
  for (const size_t i : known) {
    if (probes[i].result == Result::kNotReproduced && lacks(i, enough)) return NextStep{i, enough};
  }
  for (size_t k = 1; k < known.size(); ++k) {
    const size_t left = known[k - 1], right = known[k];
    if (probes[left].result == probes[right].result) continue;
    if (const auto middle = Middle(probes, left, right)) return NextStep{*middle, enough};
    for (const size_t side : {left, right}) {
      if (lacks(side, attempts)) return NextStep{side, attempts};
    }
  }
  return std::nullopt;
}

}  // namespace blastcell::triage

#pragma once
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

// The order of versions, and what results along that order mean.
namespace blastcell::triage {

// Oldest first, with 1.9 before 1.10 and 2.0rc1 before 2.0. A list with anything but numbered
// versions, such as commit hashes, keeps its order.
void SortVersions(std::vector<std::string>& versions);

// Whether `version` stands in `reported` as a whole: 3.1.2 is in "Jinja v3.1.2", not in "3.1.20".
bool Mentions(std::string_view reported, std::string_view version);

enum class Result { kUntested, kReproduced, kNotReproduced, kInconclusive };
std::string_view NameOf(Result result);

struct Probe {
  std::string version;
  Result result = Result::kUntested;
  uint64_t attempts = 0;
  uint64_t hits = 0;
  bool closed = false;  // No further attempt can be made.
};

// A run of versions that reproduce, with none between them that did not.
struct Range {
  std::string introduced;
  std::string after;  // The last earlier version with no hit. Empty: "at or before" `introduced`.
  std::string last_affected;
  std::string fixed;                 // The first later version with no hit, if any.
  std::vector<std::string> unknown;  // Untested or inconclusive, from `after` to `fixed`.
};
std::vector<Range> FindRanges(const std::vector<Probe>& probes);

// What a bisection does next: bring one version up to so many attempts. It tests both ends, looks
// between them until something hits, halves each gap whose ends differ, and gives both sides of
// every boundary at least `attempts`. No version counts as clean before it has had enough attempts
// for the lowest rate seen.
struct NextStep {
  size_t index = 0;
  uint64_t attempts = 0;
};
std::optional<NextStep> Bisect(const std::vector<Probe>& probes, uint64_t attempts);

}  // namespace blastcell::triage

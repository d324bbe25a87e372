#pragma once
#include "jobs/triage/judge/result.h"

namespace blastcell::triage {

// What a bisection does next: bring one version up to so many attempts. It tests both ends, looks
// between them until something hits, halves each gap whose ends differ, and gives both sides of
// every boundary at least `attempts`. No version counts as clean before it has had enough attempts
// for the lowest rate seen.
struct NextStep {
  size_t index = 0;
  uint64_t attempts = 0;
};
std::optional<NextStep> Bisect(const std::vector<VersionResult>& versions, uint64_t attempts);

}  // namespace blastcell::triage

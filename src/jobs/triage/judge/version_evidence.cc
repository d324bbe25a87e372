#include "jobs/triage/judge/version_evidence.h"

#include <algorithm>

namespace blastcell::triage {

void Series::Count(const KeptAttempt& attempt, bool was_rewound) {
  if (was_rewound) {
    ++rewound;
    rewound_hits += attempt.outcome == Outcome::kHit;
    rewound_crashes += attempt.outcome == Outcome::kCrash;
  }
  const bool miss = attempt.outcome == Outcome::kMiss;
  ++attempts;
  hits += attempt.outcome == Outcome::kHit ? 1 : 0;
  crashes += attempt.outcome == Outcome::kCrash ? 1 : 0;
  timeouts += attempt.outcome == Outcome::kTimeout ? 1 : 0;
  not_started += attempt.outcome == Outcome::kNotStarted ? 1 : 0;
  failed_exits += miss && attempt.exit_code.value_or(-1) != 0 ? 1 : 0;
  exceptions += miss && !attempt.detail.empty() ? 1 : 0;
}

bool VersionEvidence::CountCrash(const std::string& signature,
                                 const std::vector<std::string>& frames, bool hit) {
  auto group = std::ranges::find(crashes, signature, &CrashGroup::signature);
  if (group == crashes.end()) {
    if (crashes.size() < kMaxCrashKinds) {
      crashes.push_back({signature, frames});
    } else if (crashes.size() == kMaxCrashKinds) {
      crashes.push_back({"other crashes"});
    }
    group = crashes.end() - 1;
  }
  group->hits += hit ? 1 : 0;
  return ++group->count == 1;
}

}  // namespace blastcell::triage

template const blastcell::codec::Type&
blastcell::codec::TypeOf<blastcell::triage::VersionEvidence>();

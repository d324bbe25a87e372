#pragma once
#include <vector>

#include "jobs/detonate/rules/rule.h"

namespace blastcell::detonate {

inline constexpr size_t kMaxEvidence = 10;  // Of one signature.

// The `signatures` of a report, in the order of their rules.
Json MatchRules(const std::vector<const RuleSet*>& sets, const Observations& seen);
// Adds a match to `signatures`, under the entry for its rule.
void AddMatch(Json& signatures, const Rule& rule, const Fact& fact);

}  // namespace blastcell::detonate

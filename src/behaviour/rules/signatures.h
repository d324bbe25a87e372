#pragma once
#include <vector>

#include "behaviour/rules/rule.h"

namespace blastcell::behaviour {

inline constexpr size_t kMaxEvidence = 10;  // Of one signature.

// The `signatures` of a report, in the order of their rules.
std::vector<model::Signature> MatchRules(const std::vector<const RuleSet*>& sets,
                                         const Observations& seen);
// The files that were written where the rules of the tactic `persistence` look, by anybody.
std::vector<std::string> FindHooks(const RuleSet& rules, const Activity& activity);
// Adds a match to `signatures`, under the entry for its rule.
void AddMatch(std::vector<model::Signature>& signatures, const Rule& rule, const Fact& fact);

}  // namespace blastcell::behaviour

#include "jobs/detonate/judge/verdict.h"

#include <algorithm>

#include "base/text.h"

namespace blastcell::detonate {
namespace {

bool SeeTheSameAct(const MatchedRule& one, const MatchedRule& other) {
  const auto technique = [](std::string_view id) { return id.substr(0, id.find('.')); };
  return std::ranges::find_first_of(one.processes, other.processes) != one.processes.end() ||
         std::ranges::find_first_of(one.attack, other.attack, {}, technique, technique) !=
             one.attack.end();
}

// ATT&CK 19 split `defense-evasion` in two, and rules of both ages are in use.
std::string_view TacticOf(const MatchedRule& rule) {
  const bool evades = rule.tactic == "stealth" || rule.tactic == "defense-impairment";
  return evades ? std::string_view("defense-evasion") : rule.tactic;
}

// The built-in signatures see different acts, but a user's rule may see one of those again and file
// it under another tactic.
bool AreIndependent(const MatchedRule& one, const MatchedRule& other) {
  if (one.tactic.empty() || other.tactic.empty() || TacticOf(one) == TacticOf(other)) return false;
  const bool both_ours =
      one.source == model::RuleSource::kBlastcell && other.source == model::RuleSource::kBlastcell;
  return both_ours || !SeeTheSameAct(one, other);
}

// An act that ordinary software has no use for, and those that are independent of it.
std::vector<std::string> TellingCombination(std::vector<MatchedRule> rules) {
  std::erase_if(rules, [](const auto& rule) { return rule.severity != model::Severity::kMedium; });
  for (const MatchedRule& telltale : rules) {
    if (!telltale.telltale) continue;
    std::vector<std::string> ids = {telltale.id};
    for (const MatchedRule& other : rules) {
      if (AreIndependent(telltale, other)) ids.push_back(other.id);
    }
    if (ids.size() > 1) return ids;
  }
  return {};
}

// Inconclusive, and without a reason, if nothing of medium or high severity matched.
Judgement JudgeSignatures(const std::vector<MatchedRule>& signatures) {
  std::vector<std::string> high;
  std::vector<std::string> medium;
  for (const MatchedRule& signature : signatures) {
    if (signature.severity == model::Severity::kHigh) high.push_back(signature.id);
    if (signature.severity == model::Severity::kMedium) medium.push_back(signature.id);
  }
  if (!high.empty()) return {Verdict::kMalicious, {"high severity: " + Join(high, ", ")}};
  if (const std::vector<std::string> acts = TellingCombination(signatures); !acts.empty()) {
    return {Verdict::kMalicious, {"no ordinary program combines these: " + Join(acts, ", ")}};
  }
  if (!medium.empty()) return {Verdict::kSuspicious, {"medium severity: " + Join(medium, ", ")}};
  return {};
}

}  // namespace

Judgement Judge(const Evidence& evidence) {
  Judgement judgement = JudgeSignatures(evidence.signatures);
  const bool complete = evidence.status == model::Completeness::kComplete;
  if (!IsAlarming(judgement.verdict) && complete && evidence.doubts.empty()) {
    return {Verdict::kNoFindings,
            {"it ended by itself, and nothing of medium or high severity matched"}};
  }
  for (const Doubt& doubt : evidence.doubts) {
    judgement.reasons.push_back(ValidUtf8(doubt.reason));
    if (std::ranges::count(judgement.suggestions, doubt.suggestion) == 0) {
      judgement.suggestions.push_back(doubt.suggestion);
    }
  }
  if (complete) return judgement;
  judgement.reasons.emplace_back("the record of the run is not complete");
  if (judgement.suggestions.empty()) judgement.suggestions = {"read the problems, and rerun"};
  return judgement;
}

Judgement Disturbed(Judgement judgement, const std::string& problem) {
  if (judgement.verdict == Verdict::kNoFindings) {
    judgement = {.verdict = Verdict::kInconclusive,
                 .suggestions = {"rerun, and leave its guest alone"}};
  }
  judgement.reasons.push_back(ValidUtf8(problem));
  return judgement;
}

}  // namespace blastcell::detonate

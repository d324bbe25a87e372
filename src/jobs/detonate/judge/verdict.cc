#include "jobs/detonate/judge/verdict.h"

#include <algorithm>
#include <set>
#include <utility>

#include "base/text.h"

namespace blastcell::detonate {
namespace {

bool SeeTheSameAct(const MatchedRule& one, const MatchedRule& other) {
  const auto technique = [](std::string_view id) { return id.substr(0, id.find('.')); };
  return std::ranges::find_first_of(one.processes, other.processes) != one.processes.end() ||
         std::ranges::find_first_of(one.attack, other.attack, {}, technique, technique) !=
             one.attack.end();
}

// The tactics of the medium signatures, with each act counted once. The built-in signatures see
// different acts, but a user's rule may see one of those again and file it under another tactic.
std::set<std::string> SeparateTactics(std::vector<MatchedRule> signatures) {
  std::erase_if(signatures, [](const MatchedRule& rule) {
    return rule.severity != model::Severity::kMedium || rule.tactic.empty();
  });
  std::ranges::stable_sort(signatures, {}, &MatchedRule::source);
  std::set<std::string> tactics;
  bool evades = false;
  for (auto rule = signatures.begin(); rule != signatures.end(); ++rule) {
    const auto repeats = [&](const MatchedRule& earlier) { return SeeTheSameAct(*rule, earlier); };
    if (rule->source != model::RuleSource::kBlastcell &&
        std::any_of(signatures.begin(), rule, repeats))
      continue;
    // ATT&CK 19 split the first of these into the other two, and rules of both ages are in use.
    const bool is_evasion = rule->tactic == "defense-evasion" || rule->tactic == "stealth" ||
                            rule->tactic == "defense-impairment";
    if (!is_evasion || !std::exchange(evades, true)) tactics.insert(rule->tactic);
  }
  return tactics;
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
  if (const std::set<std::string> tactics = SeparateTactics(signatures); tactics.size() >= 2) {
    return {Verdict::kMalicious,
            {Cat("medium severity in ", tactics.size(),
                 " tactics: ", Join({tactics.begin(), tactics.end()}, ", "))}};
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

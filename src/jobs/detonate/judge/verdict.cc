#include "jobs/detonate/judge/verdict.h"

#include <set>

#include "base/text.h"

namespace blastcell::detonate {
namespace {

// Inconclusive, and without a reason, if nothing of medium or high severity matched.
Judgement JudgeSignatures(const std::vector<MatchedRule>& signatures) {
  std::vector<std::string> high;
  std::vector<std::string> medium;
  std::set<std::string> tactics;
  for (const MatchedRule& signature : signatures) {
    if (signature.severity == model::Severity::kHigh) high.push_back(signature.id);
    if (signature.severity != model::Severity::kMedium) continue;
    medium.push_back(signature.id);
    if (!signature.tactic.empty()) tactics.insert(signature.tactic);
  }
  if (!high.empty()) return {Verdict::kMalicious, {"high severity: " + Join(high, ", ")}};
  if (tactics.size() >= 2) {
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

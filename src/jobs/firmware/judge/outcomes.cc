#include "jobs/firmware/judge/outcomes.h"

#include "base/text.h"

namespace blastcell::firmware {

std::vector<std::string> KnownOutcomes() {
  return {"high",    "medium", "low",      "no_service", "unmet",
          "crashed", "hung",   "panicked", "changed",    "vulnerable"};
}

std::vector<std::string> Outcomes(const Report& report) {
  std::vector<std::string> words;
  for (const Finding& one : ItemsOf(report.findings)) words.push_back(codec::WordFor(one.severity));
  for (const CaseReport& one : ItemsOf(report.cases)) words.push_back(codec::WordFor(one.result));
  if (const std::optional<Boot>& boot = report.boot;
      boot && (boot->reached != Stage::kService || (boot->awaited && !boot->awaited->answers))) {
    words.emplace_back("no_service");
  }
  if (!ItemsOf(report.vulnerabilities).empty()) words.emplace_back("vulnerable");
  if (report.b) {  // A diff is judged by its newer side too.
    for (std::string& word : Outcomes(*report.b)) words.push_back(std::move(word));
  }
  if (const Diff* diff = ValueOf(report.diff)) {
    for (const Diff::Part& part : diff->Parts()) {
      if (!part.changes.empty()) words.emplace_back("changed");
    }
  }
  return words;
}

void MarkDisturbed(Report& report, const std::string& problem) {
  report.MarkIncomplete(problem);
  if (report.a) MarkDisturbed(*report.a, problem);
  if (report.b) MarkDisturbed(*report.b, problem);
  if (report.diff && *report.diff) (*report.diff)->cases.reset();
  if (!report.cases) return;
  for (CaseReport& one : *report.cases) {
    if (one.result == CaseResult::kSkipped) continue;
    one.result = CaseResult::kError;
    one.reason = ValidUtf8(problem);
    one.confirmed.reset();
  }
}

}  // namespace blastcell::firmware

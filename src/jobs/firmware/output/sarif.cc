#include "jobs/firmware/output/sarif.h"

#include "base/text.h"
#include "jobs/firmware/judge/outcomes.h"
#include "report/sarif.h"

namespace blastcell::firmware {
namespace {

using model::Severity;

// By CVSS's bands. One that has no score yet may be anything.
Severity SeverityOf(const Vulnerability& one) {
  if (!one.score) return Severity::kMedium;
  return *one.score >= 7 ? Severity::kHigh : *one.score >= 4 ? Severity::kMedium : Severity::kLow;
}

}  // namespace

std::string AsSarif(const Report& report) {
  const Report& side = report.b ? *report.b : report;
  report::SarifRun run{.file = ImageName(side),
                       .version = report.environment.blastcell.value_or("")};
  for (const Finding& one : ItemsOf(side.findings)) {
    run.results.push_back({one, std::string(Trim(Cat(one.path, ' ', one.detail))), one.path});
  }
  for (const Vulnerability& one : ItemsOf(side.vulnerabilities)) {
    run.results.push_back({{one.id, one.id, SeverityOf(one)},
                           Cat(one.component, ' ', one.version, ". ", one.summary),
                           one.component});
  }
  for (const CaseReport& one : ItemsOf(side.cases)) {
    using enum CaseResult;
    // One that did not run makes the report incomplete.
    if (one.result == kPassed || one.result == kError || one.result == kSkipped) continue;
    const std::string& word = codec::WordFor(one.result);
    run.results.push_back({{"case/" + word, "A case has the result " + word,
                            one.result == kUnmet ? Severity::kMedium : Severity::kHigh},
                           Cat(one.name, ": ", one.reason),
                           one.name});
  }
  if (std::ranges::count(Outcomes(side), "no_service") > 0) {
    run.results.push_back(
        {{"boot/no_service", "The device's service did not answer", Severity::kMedium}});
  }
  return report::Sarif(report, std::move(run));
}

}  // namespace blastcell::firmware

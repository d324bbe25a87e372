#include "jobs/triage/job.h"

#include <set>

#include "jobs/triage/earlier.h"
#include "jobs/triage/make_report.h"
#include "jobs/triage/output/present.h"
#include "jobs/triage/output/publish.h"
#include "jobs/triage/sweep.h"

namespace blastcell::triage {
namespace {

jobs::Digest DigestOf(const Report& report) {
  std::set<std::string> generations = {report.environment.generation.value_or("")};
  for (const VersionReport* version : report.TestedVersions()) {
    generations.insert(version->environment.generation.value_or(""));
  }
  generations.erase("");
  return {.outcomes = Outcomes(report),
          .sha256 = report.poc.sha256,
          .generations = {generations.begin(), generations.end()},
          .terms = TellingSignatures(report)};
}

void AddSearchTerms(const Report& report, report::SearchTerms& terms) {
  terms.Add(report.id, report.cve, report.purl, report.poc);
  for (const VersionReport& version : report.versions) {
    terms.AddEach(version.crashes, &CrashGroup::signature);
    terms.AddEach(version.evidence, &KeptAttempt::signature, &KeptAttempt::files);
    if (const auto* traffic = std::get_if<model::Traffic>(&version.network)) {
      terms.AddTraffic(*traffic);
    }
  }
  if (const Trace* trace = report.trace()) {
    using model::Signature;
    terms.AddEach(trace->signatures, &Signature::id, &Signature::title, &Signature::attack,
                  &Signature::tactic);
    terms.AddEach(trace->files, &model::FileChange::path, &model::FileChange::sha256);
  }
}

void AddComparableFacts(const Report& report, report::Comparable& facts) {
  facts.AddEnvironment(report.environment);
  facts.Add("", report, &Report::status);
  facts.Add("", report, &Report::untested);
  facts.Add("poc", report.poc, &PocInfo::sha256);
  facts.AddEach("ranges", report.ranges, &Range::introduced, &Range::fixed);
  if (report.patch) facts.Add("patch", *report.patch, &PatchReport::result);
  if (const Trace* trace = report.trace()) {
    facts.AddEach("behaviour.signatures", trace->signatures, &model::Signature::id,
                  &model::Signature::severity);
  }
  for (const VersionReport& version : report.versions) {
    facts.Within(Cat("version ", version.version, ": "));
    facts.Add("", version, &VersionReport::result, &VersionReport::hits, &VersionReport::attempts,
              &VersionReport::crashes_without_control, &VersionReport::timeouts);
    facts.Add("", version, &VersionReport::reported_version);
    facts.Add("", version, &VersionReport::target_absent);
    facts.AddEach("crashes", version.crashes, &CrashGroup::signature);
  }
}

void PinClock(const Report& report, Options& options) {
  options.clock = report.environment.clock_start.value_or(options.clock);
}

Status Disturb(Report& report, const std::string& problem, const Path& output) {
  MarkDisturbed(report, problem);
  return WriteExports(report, output);
}

}  // namespace

jobs::Definition<Options, Report> Job() {
  return {.name = kJobName,
          .check = CheckSweep,
          .run = RunSweep,
          .assist = AssistSweep,
          .html = HtmlPage,
          .digest = DigestOf,
          .search_terms = AddSearchTerms,
          .is_report_file = IsExport,
          .disturb = Disturb,
          .compare = AddComparableFacts,
          .pin = PinClock};
}

}  // namespace blastcell::triage

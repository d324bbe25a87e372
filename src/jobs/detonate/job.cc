#include "jobs/detonate/job.h"

#include "base/text.h"
#include "jobs/detonate/analysis.h"
#include "jobs/detonate/branches.h"
#include "jobs/detonate/comparison.h"
#include "jobs/detonate/index.h"
#include "jobs/detonate/judge/against.h"
#include "jobs/detonate/output/exports.h"
#include "jobs/detonate/output/page.h"
#include "jobs/detonate/parts.h"

namespace blastcell::detonate {
namespace {

Expected<behaviour::RuleSet> LoadSigma(const Path& inputs) {
  behaviour::RuleSet sigma;
  if (!Exists(inputs / kSigmaInput)) return sigma;
  TRY(sigma.AddFolder(inputs / kSigmaInput, model::RuleSource::kSigma));
  if (!sigma.rules.empty()) return sigma;
  if (sigma.unsupported.empty())
    return Fail(Fault::kBadInput, "there is no .yml or .yaml file among the Sigma rules");
  return Fail(Fault::kBadInput, "no Sigma rule can be used; ",
              Printable(Cat(sigma.unsupported[0].file, ": ", sigma.unsupported[0].reason)));
}

Expected<std::optional<Yara>> LoadYara(const Path& inputs) {
  if (!Exists(inputs / kYaraInput)) return std::nullopt;
  return TRY(Yara::Load(inputs / kYaraInput));
}

void DescribeSigma(Report& report, const behaviour::RuleSet& sigma) {
  SigmaUse use{.loaded = sigma.rules.size()};
  for (const behaviour::UnsupportedRule& rule : sigma.unsupported) {
    use.unsupported.push_back({ValidUtf8(rule.file), ValidUtf8(rule.id), ValidUtf8(rule.reason)});
  }
  if (sigma.unsupported.size() == 1) {
    const behaviour::UnsupportedRule& rule = sigma.unsupported[0];
    report.AddNote(Cat("the Sigma rule ", rule.file, " was not used: ", rule.reason));
  } else if (!sigma.unsupported.empty()) {
    report.AddNote(Cat(sigma.unsupported.size(), " Sigma rules were not used, and ", use.loaded,
                       " were; sigma.unsupported in report.json gives the reasons"));
  }
  report.sigma = std::move(use);
}

Status CheckJob(const Options& options, const Path& inputs) {
  TRY(Settings::From(options));
  TRY(CheckSampleIn(inputs));
  if (Exists(inputs / kAgainstInput)) TRY(CheckSampleIn(inputs / kAgainstInput));
  TRY(LoadSigma(inputs));
  TRY(LoadYara(inputs));
  return {};
}

// It runs under the sample's own name, so that the two runs have the same paths.
Status CompareWithEarlier(JobSetup& job, Report& report) {
  const jobs::Context& context = job.context;
  context.progress("running the earlier release");
  job.settings.keep = {};
  const Sample sample = TRY(Sample::Load(context.inputs / kAgainstInput, job.settings.name));
  Draft earlier = TRY(Analyse(job, sample, context.output / kAgainstFolder));
  earlier.report.differences = CompareRuns(earlier.report, report);
  TRY(PublishPart(earlier.report, earlier.doubts, context.output, kAgainstFolder));
  KeepOnlyNews(report, earlier.report);
  report.against.emplace(std::move(earlier.report));
  return {};
}

Expected<Report> RunJob(const Options& options, jobs::Context& context) {
  JobSetup job{context};
  job.settings = TRY(Settings::From(options));
  const Sample sample = TRY(Sample::Load(context.inputs, job.settings.name));
  const behaviour::RuleSet sigma = TRY(LoadSigma(context.inputs));
  const behaviour::RuleSet* built_in = TRY(behaviour::BuiltInRules());
  job.rules = {built_in, &sigma};
  if (auto yara = TRY(LoadYara(context.inputs))) job.yara.emplace(std::move(*yara));
  auto [report, doubts] = TRY(Analyse(job, sample, context.output));
  if (Exists(context.inputs / kAgainstInput)) TRY(CompareWithEarlier(job, report));
  NoteUntakenRequests(job, report);
  report.SetVerdict(doubts);
  if (!sigma.rules.empty()) DescribeSigma(report, sigma);
  WriteExports(report, context.output);
  return std::move(report);
}

void PinChance(const Report& report, Options& options) {
  if (report.environment.clock_start) options.clock = *report.environment.clock_start;
  if (report.environment.seed) options.seed = report.environment.seed;
}

}  // namespace

jobs::Definition<Options, Report> Job() {
  return {.name = kJobName,
          .check = CheckJob,
          .run = RunJob,
          .templates = [](const Options& options) { return std::vector{options.template_}; },
          .html = ReportPage,
          .sarif = [](const Report& report) { return AsSarif(report); },
          .digest = DigestOf,
          .search_terms = AddSearchTerms,
          .is_report_file = IsReportFile,
          .disturb = MarkDisturbed,
          .reviewed_exports = ReviewedExports,
          .compare = AddComparable,
          .pin = PinChance};
}

}  // namespace blastcell::detonate

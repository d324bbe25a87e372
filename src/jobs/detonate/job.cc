#include "jobs/detonate/job.h"

#include "base/text.h"
#include "jobs/detonate/comparison.h"
#include "jobs/detonate/container.h"
#include "jobs/detonate/index.h"
#include "jobs/detonate/output/exports.h"
#include "jobs/detonate/output/page.h"
#include "jobs/detonate/parts.h"
#include "jobs/detonate/tiers.h"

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
  const Settings settings = TRY(Settings::From(options));
  TRY(Sample::Load(inputs / kSampleInput, settings.name));
  TRY(LoadSigma(inputs));
  TRY(LoadYara(inputs));
  return {};
}

Expected<Report> DetonateProgram(JobSetup& job, const Sample& sample) {
  std::vector<Doubt> doubts;
  Report report = TRY(Detonate(job, sample, job.context.output, doubts));
  report.SetVerdict(doubts);
  return report;
}

Expected<Report> RunJob(const Options& options, jobs::Context& context) {
  JobSetup job{context};
  job.settings = TRY(Settings::From(options));
  const Sample sample = TRY(Sample::Load(context.inputs / kSampleInput, job.settings.name));
  const behaviour::RuleSet sigma = TRY(LoadSigma(context.inputs));
  const behaviour::RuleSet* built_in = TRY(behaviour::BuiltInRules());
  job.rules = {built_in, &sigma};
  if (auto yara = TRY(LoadYara(context.inputs))) job.yara.emplace(std::move(*yara));
  Report report =
      TRY(sample.IsContainer() ? DetonateContainer(job, sample) : DetonateProgram(job, sample));
  if (!sigma.rules.empty()) DescribeSigma(report, sigma);
  WriteExports(report, context.output);
  return report;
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
          .digest = DigestOf,
          .search_terms = AddSearchTerms,
          .is_report_file = IsReportFile,
          .disturb = MarkDisturbed,
          .compare = AddComparable,
          .pin = PinChance};
}

}  // namespace blastcell::detonate

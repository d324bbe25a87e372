#include "jobs/detonate/job.h"

#include <random>

#include "base/json.h"
#include "base/text.h"
#include "jobs/detonate/compose.h"
#include "jobs/detonate/container.h"
#include "jobs/detonate/output/exports.h"
#include "jobs/detonate/output/members.h"
#include "jobs/detonate/output/page.h"
#include "jobs/detonate/tiers.h"
#include "report/envelope.h"
#include "report/terminal.h"

namespace blastcell::detonate {
namespace {

Expected<RuleSet> LoadSigma(const Path& inputs) {
  RuleSet sigma;
  if (!Exists(inputs / kSigmaInput)) return sigma;
  TRY(sigma.AddFolder(inputs / kSigmaInput, "sigma"));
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

void DescribeSigma(Json& report, const RuleSet& sigma) {
  Json unsupported = Json::array();
  for (const UnsupportedRule& rule : sigma.unsupported) {
    unsupported.push_back({{"file", ValidUtf8(rule.file)},
                           {"id", ValidUtf8(rule.id)},
                           {"reason", ValidUtf8(rule.reason)}});
    AddNote(report, Cat("the Sigma rule ", rule.file, " was not used: ", rule.reason));
  }
  report["sigma"] = {{"loaded", sigma.rules.size()}, {"unsupported", unsupported}};
}

Status Check(const Json& options, const Path& inputs) {
  const Options read = TRY(Options::Read(options));
  TRY(Sample::Load(inputs / kSampleInput, read.name));
  TRY(LoadSigma(inputs));
  TRY(LoadYara(inputs));
  return {};
}

// The reports within a report.
std::vector<Json*> PartsOf(Json& report) {
  std::vector<Json*> parts;
  for (const char* list : {"members", "branches"}) {
    if (!report.contains(list)) continue;
    for (Json& part : report[list]) parts.push_back(&part);
  }
  if (report.contains("first_run")) parts.push_back(&report["first_run"]);
  return parts;
}

Expected<Json> RunJob(jobs::Context& context) {
  Bench bench{context};
  bench.options = TRY(Options::Read(context.options));
  // One seed for all members of an archive, so that a replay can repeat each of them.
  if (!bench.options.seed) bench.options.seed = std::random_device()();
  const Sample sample = TRY(Sample::Load(context.inputs / kSampleInput, bench.options.name));
  const RuleSet sigma = TRY(LoadSigma(context.inputs));
  bench.rules = {TRY(BuiltInRules()), &sigma};
  if (auto yara = TRY(LoadYara(context.inputs))) bench.yara.emplace(std::move(*yara));
  std::vector<Doubt> doubts;
  Json report = TRY(sample.IsContainer() ? DetonateContainer(bench, sample)
                                         : Detonate(bench, sample, context.output, doubts));
  if (!sample.IsContainer()) Judge(report, doubts);
  if (!sigma.rules.empty()) DescribeSigma(report, sigma);
  WriteExports(report, context.output);
  return report;
}

}  // namespace

jobs::Kind JobKind() { return {"detonation", Check, RunJob, ReportPage}; }

void MarkDisturbed(Json& report, const std::string& problem) {
  for (Json* part : PartsOf(report)) MarkDisturbed(*part, problem);
  report::MarkIncomplete(report, problem);
  if (Text(report, "verdict") == "no_findings") {
    report["verdict"] = "inconclusive";
    report["reasons"] = Json::array();
    report["suggestions"] = Json::array({"rerun, and leave its guest alone"});
  }
  report["reasons"].push_back(ValidUtf8(problem));
}

Status RewriteExports(Json& report, const Path& output) {
  for (Json* part : PartsOf(report)) {
    const Path folder = output / Text(*part, "folder");
    TRY(RewriteExports(*part, folder));
    TRY(WritePart(*part, folder));
  }
  return WriteIndicators(report, output);
}

}  // namespace blastcell::detonate

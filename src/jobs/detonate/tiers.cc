#include "jobs/detonate/tiers.h"

#include "base/json.h"
#include "jobs/detonate/branches.h"
#include "jobs/detonate/compose.h"
#include "jobs/detonate/launch.h"
#include "jobs/detonate/output/members.h"

namespace blastcell::detonate {
namespace {

namespace fs = std::filesystem;

// Empty if the deep tier has nothing to add.
std::string WhyEscalate(const Json& report) {
  if (Text(report, "status") == "failed" || Text(report["run"], "ending") == "not_started" ||
      Text(report["environment"], "tier") == "deep") {
    return "";
  }
  bool alarming = false;
  for (const Json& signature : report["signatures"]) {
    if (Text(signature, "id") == "vm-check") return "it checked for a virtual machine";
    alarming = alarming || Text(signature, "severity") != "low";
  }
  const Json& network = report["network"];
  const bool idle =
      report["files"].empty() && network["dns"].empty() && network["connections"].empty();
  return idle && !alarming ? "it changed no file and contacted no host" : "";
}

// Moves all that `output` holds into a new folder within it.
Status SetAside(const Path& output, const Path& folder) {
  std::error_code error;
  const std::vector<Path> entries(fs::directory_iterator(output, error), fs::directory_iterator());
  TRY(MakeFolders(folder));
  for (const Path& entry : entries) {
    if (!error) fs::rename(entry, folder / entry.filename(), error);
  }
  return error ? FailWithCode(error.value(), "cannot move the first run's evidence") : Status();
}

}  // namespace

Expected<Json> Detonate(Bench& bench, const Sample& sample, const Path& output,
                        std::vector<Doubt>& doubts) {
  Options options = bench.options;
  const bool drawn = Draw(options.seed.value_or(0), "share") * 100 < options.deep_share;
  if (drawn) {
    options.tier = Tier::kDeep;
    options.timeout = std::max(options.timeout, options.long_timeout);
  }
  const Trial trial{bench, options, sample, output};
  if (options.tier != Tier::kAuto) {
    Json report = TRY(RunWithBranches(trial, doubts));
    if (options.deep_share > 0) report["environment"]["drawn"] = drawn;
    if (drawn) AddNote(report, "it was drawn at random for a long run on the deep tier");
    return report;
  }

  options.tier = Tier::kFast;
  std::vector<Doubt> first_doubts;
  Json first = TRY(RunWithBranches(trial, first_doubts));
  const std::string reason = WhyEscalate(first);
  if (reason.empty() || bench.context.request() == model::Request::kFinish) {
    doubts.insert(doubts.end(), first_doubts.begin(), first_doubts.end());
    if (!reason.empty())
      doubts.push_back({"the deep tier was not tried", "rerun with --tier deep"});
    return first;
  }
  if (first.contains("kept_sandbox")) (void)bench.context.lab.Delete(Text(first, "kept_sandbox"));
  first.erase("kept_sandbox");
  TRY(SetAside(output, output / kFirstRunFolder));

  bench.context.progress(Cat(reason, ", so it runs again on the deep tier"));
  options.tier = Tier::kDeep;
  Json report = TRY(RunWithBranches(trial, doubts));
  first["differences"] = Differences(first, report);
  TRY(PublishPart(first, first_doubts, output, kFirstRunFolder));
  LiftFindings(report, first, "the fast tier");
  AddNote(report, Cat("on the fast tier ", reason, ", so it ran again on the deep tier"));
  report["escalation"] = reason;
  report["first_run"] = std::move(first);
  return report;
}

}  // namespace blastcell::detonate

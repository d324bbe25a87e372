#include "jobs/detonate/tiers.h"

#include "jobs/detonate/branches.h"
#include "jobs/detonate/comparison.h"
#include "jobs/detonate/judge/escalation.h"
#include "jobs/detonate/judge/lift.h"
#include "jobs/detonate/launch.h"
#include "jobs/detonate/parts.h"

namespace blastcell::detonate {
namespace {

namespace fs = std::filesystem;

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

Expected<Report> Detonate(JobSetup& job, const Sample& sample, const Path& output,
                          std::vector<Doubt>& doubts) {
  Settings settings = job.settings;
  const bool drawn = Draw(settings.seed, "share") * 100 < settings.deep_share;
  if (drawn) {
    settings.tier = Tier::kDeep;
    settings.timeout = std::max(settings.timeout, settings.long_timeout);
  }
  const RunSetup setup{job, settings, sample, output};
  if (settings.tier != Tier::kAuto) {
    Report report = TRY(RunWithBranches(setup, doubts));
    if (settings.deep_share > 0) report.environment.drawn = drawn;
    if (drawn) report.AddNote("it was drawn at random for a long run on the deep tier");
    return report;
  }

  settings.tier = Tier::kFast;
  std::vector<Doubt> first_doubts;
  Report first = TRY(RunWithBranches(setup, first_doubts));
  const std::string reason = WhyEscalate(first);
  if (reason.empty() || job.context.request() == model::Request::kFinish) {
    doubts.insert(doubts.end(), first_doubts.begin(), first_doubts.end());
    if (!reason.empty())
      doubts.push_back({"the deep tier was not tried", "rerun with --tier deep"});
    return first;
  }
  if (first.kept_sandbox) (void)job.context.lab.Delete(*first.kept_sandbox);
  first.kept_sandbox.reset();
  TRY(SetAside(output, output / kFirstRunFolder));

  job.context.progress(Cat(reason, ", so it runs again on the deep tier"));
  settings.tier = Tier::kDeep;
  Report report = TRY(RunWithBranches(setup, doubts));
  first.differences = CompareRuns(first, report);
  TRY(PublishPart(first, first_doubts, output, kFirstRunFolder));
  LiftFindings(report, first, "the fast tier");
  report.AddNote(Cat("on the fast tier ", reason, ", so it ran again on the deep tier"));
  report.escalation = reason;
  report.first_run.emplace(std::move(first));
  return report;
}

}  // namespace blastcell::detonate

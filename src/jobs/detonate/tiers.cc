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

// Moves all that `output` holds into kFirstRunFolder, also an earlier folder of that name.
Status SetAside(const Path& output) {
  std::error_code error;
  const std::vector<Path> entries(fs::directory_iterator(output, error), fs::directory_iterator());
  const Path folder = output / "aside";
  TRY(MakeFolders(folder));
  for (const Path& entry : entries) {
    if (!error) fs::rename(entry, folder / entry.filename(), error);
  }
  if (!error) fs::rename(folder, output / kFirstRunFolder, error);
  return error ? FailWithCode(error.value(), "cannot move the first run's evidence") : Status();
}

struct Result {
  Report report;
  std::vector<Doubt> doubts;
};

Expected<Result> RunOnce(const RunSetup& setup) {
  Result result;
  result.report = TRY(RunWithBranches(setup, result.doubts));
  return result;
}

// How a second run differs from the first.
struct Step {
  const char* before;
  const char* after;
  const char* suggestion;
};
constexpr Step kToRoot = {"without root", "as root", "rerun with --user root"};
constexpr Step kToDeepTier = {"on the fast tier", "on the deep tier", "rerun with --tier deep"};

Expected<Result> RunAgain(const RunSetup& setup, Result first, const Step& step,
                          const std::string& reason) {
  const jobs::Context& context = setup.job.context;
  if (context.request() == model::Request::kFinish) {
    first.doubts.push_back({Cat("it was not tried ", step.after), step.suggestion});
    return first;
  }
  if (first.report.kept_sandbox) (void)context.lab.Delete(*first.report.kept_sandbox);
  first.report.kept_sandbox.reset();
  TRY(SetAside(setup.output));
  context.progress(Cat(reason, ", so it runs again ", step.after));
  Result second = TRY(RunOnce(setup));
  Report& report = second.report;
  first.report.differences = CompareRuns(first.report, report);
  TRY(PublishPart(first.report, first.doubts, setup.output, kFirstRunFolder));
  LiftFindings(report, first.report, step.before);
  report.AddNote(Cat(step.before, ' ', reason, ", so it ran again ", step.after));
  report.escalation = reason;
  report.first_run.emplace(std::move(first.report));
  return second;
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
  const bool may_go_deep = settings.tier == Tier::kAuto;
  if (may_go_deep) settings.tier = Tier::kFast;
  const RunSetup setup{job, settings, sample, output};
  Result result = TRY(RunOnce(setup));

  const auto asks = [&] { return AsksWhoItIs(ReadFile(sample.path, sample.size).value_or("")); };
  // A real host is not called a second time.
  const bool may_go_root = settings.user.empty() && settings.network.allow.empty();
  if (const std::string why = may_go_root ? WhyRoot(result.report, result.doubts, asks) : "";
      !why.empty()) {
    settings.user = "root";
    result = TRY(RunAgain(setup, std::move(result), kToRoot, why));
  }
  if (const std::string why = may_go_deep ? WhyEscalate(result.report) : ""; !why.empty()) {
    settings.tier = Tier::kDeep;
    result = TRY(RunAgain(setup, std::move(result), kToDeepTier, why));
  }
  if (settings.deep_share > 0) result.report.environment.drawn = drawn;
  if (drawn) result.report.AddNote("it was drawn at random for a long run on the deep tier");
  doubts.insert(doubts.end(), result.doubts.begin(), result.doubts.end());
  return std::move(result.report);
}

}  // namespace blastcell::detonate

#include "jobs/detonate/phases.h"

#include "base/text.h"
#include "jobs/detonate/branches.h"
#include "jobs/detonate/judge/lift.h"
#include "jobs/detonate/parts.h"
#include "jobs/detonate/preparation.h"
#include "report/terminal.h"

namespace blastcell::detonate {
namespace {

constexpr size_t kMaxPlannedGaps = 200;

// If the guest of a phase that builds is lost, the later ones run without its work.
Status RunEach(RunSetup setup, const std::vector<Phase>& phases, Draft& whole) {
  const jobs::Context& context = setup.job.context;
  std::vector<Report>& parts = whole.report.phases.emplace();
  for (const Phase& phase : phases) {
    if (context.request() == model::Request::kFinish) {
      whole.LeaveOut({"the phase " + phase.name, "the job was finished on request"}, "rerun");
      continue;
    }
    context.progress("phase " + phase.name);
    Settings settings = setup.settings;
    if (&phase != &phases.back()) settings.keep = {};
    const std::string folder = Cat(kPhasesFolder, '/', ReplaceAll(phase.name, " ", "-"));
    sandbox::SnapshotPtr end;
    std::vector<Doubt> doubts;
    Report part = TRY(RunWithBranches({setup.job, settings, setup.sample, setup.output / folder,
                                       setup.from, &phase, phase.builds ? &end : nullptr},
                                      doubts));
    if (phase.builds && !end)
      part.MarkIncomplete("its guest could not be kept for the later phases");
    if (end) setup.from = end;
    part.phase = phase.name;
    TRY(PublishPart(part, doubts, setup.output, folder));
    LiftFindings(whole.report, part, phase.name);
    for (Doubt& doubt : doubts) {
      doubt.reason = Cat(phase.name, ": ", doubt.reason);
      whole.doubts.push_back(std::move(doubt));
    }
    if (parts.empty()) whole.report.environment = part.environment;
    whole.report.kept_sandbox = part.kept_sandbox;
    parts.push_back(std::move(part));
  }
  return {};
}

}  // namespace

Expected<Draft> RunPhases(const RunSetup& setup, bool& looks_for_ci) {
  TRY(MakeFolders(setup.output));
  Draft whole{Report::Of(setup.sample.Info())};
  RunSetup prepared = setup;
  const Expected<Plan> plan = PreparePhases(setup, prepared.from);
  if (!plan) {
    TRY(setup.job.context.CheckCancelled());
    whole.report.MarkFailed("cannot put it in place: " + plan.error().message);
    return whole;
  }
  looks_for_ci = plan->looks_for_ci;
  if (plan->phases.size() == 1) {
    prepared.phase = plan->phases.data();
    whole.report = TRY(RunWithBranches(prepared, whole.doubts));
    whole.report.phase = prepared.phase->name;
  } else if (!plan->phases.empty()) {
    TRY(RunEach(prepared, plan->phases, whole));
  }
  if (!plan->name.empty())
    whole.report.package = {report::Shorten(plan->name, 300), report::Shorten(plan->version, 100)};
  const bool has_registry = setup.sample.identity.type >= SampleType::kNpm &&
                            setup.sample.identity.type <= SampleType::kSdist;
  const char* suggestion =
      has_registry && !Exists(setup.sample.dependencies)
          ? "to get its dependencies too, name it as pkg:npm/NAME@VERSION or pkg:pypi/NAME@VERSION"
          : "examine what was not run on its own";
  const size_t listed = std::min(plan->not_run.size(), kMaxPlannedGaps);
  for (const NotRun& part : std::span(plan->not_run).first(listed)) {
    whole.LeaveOut({part.what, part.why}, suggestion);
  }
  if (listed < plan->not_run.size())
    whole.report.AddNote(Cat(plan->not_run.size() - listed, " more parts were not run"));
  return whole;
}

}  // namespace blastcell::detonate

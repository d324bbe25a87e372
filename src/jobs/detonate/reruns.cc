#include "jobs/detonate/reruns.h"

#include "base/text.h"
#include "jobs/detonate/branches.h"
#include "jobs/detonate/comparison.h"
#include "jobs/detonate/judge/escalation.h"
#include "jobs/detonate/judge/lift.h"
#include "jobs/detonate/launch.h"
#include "jobs/detonate/parts.h"
#include "jobs/detonate/phases.h"
#include "jobs/detonate/preparation.h"
#include "jobs/detonate/runtimes.h"
#include "report/terminal.h"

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

std::string CouldNotGet(const std::string& what, const Error& error) {
  return Cat("the lab could not get ", what, ": ", report::Shorten(error.message, 300));
}

// How a later run differs from the one before.
struct Step {
  const char* before;
  const char* after;
  const char* suggestion;
  bool both_count = false;  // Whether the earlier run must be whole too.
};
constexpr Step kToTools = {"without extra tools", "in a template that has them", "rerun"};
constexpr Step kToRoot = {"without root", "as root", "rerun with --user root"};
constexpr Step kToCi = {"on a desktop", "on a CI runner", "rerun with --surroundings ci", true};
constexpr Step kToDeepTier = {"on the fast tier", "on the deep tier", "rerun with --tier deep"};

class Runs {
 public:
  Runs(JobSetup& job, const Sample& sample, const Path& output)
      : context_(job.context),
        sample_(sample),
        settings_(job.settings),
        setup_{job, settings_, sample, output} {}

  Expected<Draft> Go() {
    const bool drawn = Draw(settings_.seed, "share") * 100 < settings_.deep_share;
    if (drawn) {
      settings_.tier = Tier::kDeep;
      settings_.timeout = std::max(settings_.timeout, settings_.long_timeout);
    }
    const bool may_go_deep = settings_.tier == Tier::kAuto;
    if (may_go_deep) settings_.tier = Tier::kFast;
    TRY(Prepare());
    last_ = TRY(RunOnce());
    // A real host is not called a second time.
    if (settings_.network.allow.empty()) {
      TRY(TryWithWhatItLacked());
      TRY(TryAsRoot());
      TRY(TryOnCiRunner());
    }
    if (const std::string why = may_go_deep ? WhyEscalate(last_.report) : ""; !why.empty()) {
      settings_.tier = Tier::kDeep;
      TRY(Prepare());
      TRY(RunAgain(kToDeepTier, why));
    }
    if (settings_.deep_share > 0) last_.report.environment.drawn = drawn;
    if (drawn) last_.report.AddNote("it was drawn at random for a long run on the deep tier");
    return std::move(last_);
  }

 private:
  // A lab with no internet may be unable to, and then runs what it can.
  Status Prepare() {
    const bool is_deb = sample_.identity.type == SampleType::kDeb;
    const auto prepared = is_deb ? PrepareDependencies(setup_) : PrepareCLibrary(setup_);
    setup_.from = prepared.value_or(nullptr);
    unprepared_ =
        prepared ? ""
                 : CouldNotGet(is_deb ? "its dependencies" : "its C library", prepared.error());
    return context_.CheckCancelled();
  }

  Expected<Draft> RunOnce() {
    if (HasPhases(sample_.identity)) return RunPhases(setup_, looks_for_ci_);
    Draft draft;
    draft.report = TRY(RunWithBranches(setup_, draft.doubts));
    if (!unprepared_.empty()) {
      draft.report.AddNote(unprepared_);
      draft.doubts.push_back({unprepared_, "rerun with --template, naming a template that has it"});
    }
    return draft;
  }

  Status RunAgain(const Step& step, const std::string& reason) {
    if (context_.request() == model::Request::kFinish) {
      last_.doubts.push_back({Cat(reason, ", and it was not tried ", step.after), step.suggestion});
      return {};
    }
    Draft first = std::move(last_);
    if (first.report.kept_sandbox) (void)context_.lab.Delete(*first.report.kept_sandbox);
    first.report.kept_sandbox.reset();
    TRY(SetAside(setup_.output));
    context_.progress(Cat(reason, ", so it runs again ", step.after));
    last_ = TRY(RunOnce());
    Report& report = last_.report;
    first.report.condition = step.before;
    first.report.differences = CompareRuns(first.report, report);
    TRY(PublishPart(first.report, first.doubts, setup_.output, kFirstRunFolder));
    LiftFindings(report, first.report, step.before);
    if (step.both_count && last_.doubts.empty())
      LiftDoubt(last_.doubts, first.report, Cat("the run ", step.before));
    report.AddNote(Cat(step.before, ' ', reason, ", so it ran again ", step.after));
    report.escalation = reason;
    report.first_run.emplace(std::move(first.report));
    return {};
  }

  // A lab with no internet may be unable to supply it, and the run then stands as it is.
  Status TryWithWhatItLacked() {
    const auto doubt =
        std::ranges::find_if(last_.doubts, [](const Doubt& one) { return !one.missing.empty(); });
    if (IsSettled(last_.report) || context_.request() != model::Request::kNone) return {};
    const bool lacked = doubt != last_.doubts.end();
    const std::string tool = lacked ? doubt->missing : ToolSoughtInVain();
    const std::string reason = lacked ? ValidUtf8(doubt->reason) : "it looks for " + tool;
    const std::string richer = TemplateWith(tool);
    if (richer.empty() || !settings_.template_name.empty() ||
        TemplateFor(sample_.identity) != kPersonaTemplate)
      return {};
    if (const auto baked = context_.catalog.Resolve(richer, context_.progress); !baked) {
      last_.report.AddNote(CouldNotGet("the template " + richer, baked.error()));
      return context_.CheckCancelled();
    }
    settings_.template_name = richer;
    TRY(Prepare());
    return RunAgain(kToTools, reason);
  }

  // Looking for a program is no system call that the tracer records.
  [[nodiscard]] std::string ToolSoughtInVain() const {
    if (sample_.identity.type != SampleType::kScript || !IsIdle(last_.report)) return "";
    return ToolSought(ReadFile(sample_.path, sample_.size).value_or(""));
  }

  Status TryAsRoot() {
    if (!settings_.user.empty()) return {};
    const auto asks = [&] {
      return AsksWhoItIs(ReadFile(sample_.path, sample_.size).value_or(""));
    };
    const std::string why = WhyRoot(last_.report, last_.doubts, asks);
    if (why.empty()) return {};
    settings_.user = "root";
    return RunAgain(kToRoot, why);
  }

  Status TryOnCiRunner() {
    if (!looks_for_ci_ || settings_.surroundings != Surroundings::kAuto ||
        IsSettled(last_.report) || !last_.report.environment.timeout_ms)
      return {};
    settings_.surroundings = Surroundings::kCi;
    return RunAgain(kToCi, "it looks for a CI runner");
  }

  jobs::Context& context_;
  const Sample& sample_;
  Settings settings_;
  RunSetup setup_;
  std::string unprepared_;  // Why the guest lacks what Prepare() should have put there.
  Draft last_;
  bool looks_for_ci_ = false;
};

}  // namespace

Expected<Draft> Detonate(JobSetup& job, const Sample& sample, const Path& output) {
  return Runs(job, sample, output).Go();
}

}  // namespace blastcell::detonate

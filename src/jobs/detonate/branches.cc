#include "jobs/detonate/branches.h"

#include <algorithm>
#include <future>

#include "codec/codec.h"
#include "jobs/detonate/comparison.h"
#include "jobs/detonate/judge/escalation.h"
#include "jobs/detonate/judge/lift.h"
#include "jobs/detonate/parts.h"
#include "report/terminal.h"

namespace blastcell::detonate {
namespace {

std::string TitleOf(const std::string& name) { return "the branch " + name; }
std::string FolderOf(const std::string& name) { return Cat(kBranchesFolder, '/', name); }

Expected<Draft> RunOneBranch(const RunSetup& setup, const Fork& fork, const Branch& branch,
                             std::optional<std::string> requested_by) {
  setup.job.context.progress("running " + TitleOf(branch.name));
  const RunSetup own{setup.job,  setup.settings, setup.sample, setup.output / FolderOf(branch.name),
                     setup.from, setup.phase};
  Draft draft;
  draft.report = TRY(RunBranch(own, draft.doubts, fork, branch));
  draft.report.branch = {branch.name, branch.setup, std::move(requested_by)};
  return draft;
}

// The branches that are asked for during one run. Each has a thread.
class RequestedBranches {
 public:
  explicit RequestedBranches(const RunSetup& setup) : setup_(setup), job_(setup.job) {}

  ForkOnRequest Listen() {
    return {[this] { return job_.context.branch_requests().size() > job_.requests_taken; },
            [this](const Expected<Fork>& fork) { Start(fork); }};
  }
  [[nodiscard]] bool empty() const { return running_.empty(); }

  Status Await(Report& report, std::vector<Draft>& drafts) {
    for (std::future<Expected<Draft>>& running : running_) {
      Expected<Draft> draft = running.get();
      TRY(job_.context.CheckCancelled());
      if (!draft) {
        report.MarkIncomplete("a branch that was asked for did not run: " + draft.error().message);
        continue;
      }
      const Report& part = draft->report;
      report.AddNote(Cat(part.branch->requested_by.value_or(""), " asked for ",
                         TitleOf(part.branch->name), " after ",
                         report::FormatDuration(part.forked_at_ms.value_or(0))));
      drafts.push_back(std::move(*draft));
    }
    return {};
  }

 private:
  void Start(const Expected<Fork>& fork) {
    const jobs::Context& context = job_.context;
    const jobs::BranchRequest request = context.branch_requests().at(job_.requests_taken++);
    // The job is then no longer the run that its options describe.
    if (const auto guests = context.lab.GuestsOf(context.id)) guests->NoteVisit(request.by);
    running_.push_back(std::async(std::launch::async, [this, fork, request]() -> Expected<Draft> {
      if (!fork) return Failure(fork.error());
      const auto options = TRY(codec::Decode<BranchOptions>(request.options.json, "branch"));
      const Branch branch = TRY(Branch::From(options, setup_.settings.network_options));
      return RunOneBranch(setup_, *fork, branch, request.by);
    }));
  }

  const RunSetup& setup_;
  JobSetup& job_;
  std::vector<std::future<Expected<Draft>>> running_;
};

// Runs the sample, and once more if the lab did not keep up and nothing was found. A real host is
// not called a second time.
Expected<Report> RunUnstarved(const RunSetup& setup, std::vector<Doubt>& doubts, Fork& fork,
                              RequestedBranches& requested) {
  const jobs::Context& context = setup.job.context;
  std::vector<Doubt> own;
  Report report = TRY(RunSample(setup, own, fork, requested.Listen()));
  const auto starved = std::ranges::find(own, true, &Doubt::starved);
  if (starved == own.end() || !WorthRepeating(report) || !setup.settings.network.allow.empty() ||
      context.request() != model::Request::kNone || !requested.empty()) {
    doubts.insert(doubts.end(), own.begin(), own.end());
    return report;
  }
  context.progress(starved->reason + "; running it again");
  if (report.kept_sandbox) (void)context.lab.Delete(*report.kept_sandbox);
  std::error_code error;
  for (const auto& entry : std::filesystem::directory_iterator(setup.output, error)) {
    if (entry.path().filename() != kFirstRunFolder) RemoveTree(entry.path());
  }
  fork = {};
  report = TRY(RunSample(setup, doubts, fork, requested.Listen()));
  report.AddNote("this is a second run, since in the first " + starved->reason);
  return report;
}

Status RunPlanned(const RunSetup& setup, const Fork& fork, Report& report,
                  std::vector<Draft>& drafts) {
  if (!setup.settings.branches.empty() && !report.forked_at_ms) {
    report.AddNote("the run never came to the point of its fork, so no branch ran");
  }
  if (!fork.guest) return {};
  for (const Branch& branch : setup.settings.branches) {
    if (setup.job.context.request() == model::Request::kFinish) {
      report.MarkIncomplete(TitleOf(branch.name) +
                            " was not run, since the job was finished on request");
    } else {
      drafts.push_back(TRY(RunOneBranch(setup, fork, branch, std::nullopt)));
    }
  }
  return {};
}

}  // namespace

Expected<Report> RunWithBranches(const RunSetup& setup, std::vector<Doubt>& doubts) {
  RemoveTree(setup.job.MemoryFolder());
  TRY(MakeFolders(setup.job.MemoryFolder()));
  Fork fork;
  RequestedBranches requested(setup);
  Report report = TRY(RunUnstarved(setup, doubts, fork, requested));
  std::vector<Draft> drafts;
  TRY(requested.Await(report, drafts));
  TRY(RunPlanned(setup, fork, report, drafts));
  if (drafts.empty() && setup.settings.branches.empty()) return report;
  std::vector<Report> parts;
  for (auto& [part, own_doubts] : drafts) {
    part.differences = CompareRuns(part, report);
    TRY(PublishPart(part, own_doubts, setup.output, FolderOf(part.branch->name)));
    parts.push_back(std::move(part));
  }
  // Only now, so that each branch is compared with the run alone.
  for (const Report& part : parts) {
    LiftFindings(report, part, TitleOf(part.branch->name));
    LiftDoubt(doubts, part, TitleOf(part.branch->name));
  }
  report.branches = std::move(parts);
  return report;
}

void NoteUntakenRequests(const JobSetup& job, Report& report) {
  const std::vector<jobs::BranchRequest> requests = job.context.branch_requests();
  for (const jobs::BranchRequest& request : std::span(requests).subspan(job.requests_taken)) {
    report.AddNote(request.by + " asked for a branch, but the run ended before it could fork");
  }
}

}  // namespace blastcell::detonate

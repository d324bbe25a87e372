#include "jobs/detonate/branches.h"

#include <algorithm>

#include "jobs/detonate/comparison.h"
#include "jobs/detonate/judge/escalation.h"
#include "jobs/detonate/judge/lift.h"
#include "jobs/detonate/parts.h"

namespace blastcell::detonate {
namespace {

// Runs the sample, and once more if the lab did not keep up and nothing was found. A real host is
// not called a second time.
Expected<Report> RunUnstarved(const RunSetup& setup, std::vector<Doubt>& doubts, Fork& fork) {
  const jobs::Context& context = setup.job.context;
  std::vector<Doubt> own;
  Report report = TRY(RunSample(setup, own, fork));
  const auto starved = std::ranges::find(own, true, &Doubt::starved);
  if (starved == own.end() || !WorthRepeating(report) || !setup.settings.network.allow.empty() ||
      context.request() != model::Request::kNone) {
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
  report = TRY(RunSample(setup, doubts, fork));
  report.AddNote("this is a second run, since in the first " + starved->reason);
  return report;
}

}  // namespace

Expected<Report> RunWithBranches(const RunSetup& setup, std::vector<Doubt>& doubts) {
  RemoveTree(setup.job.MemoryFolder());
  TRY(MakeFolders(setup.job.MemoryFolder()));
  Fork fork;
  Report report = TRY(RunUnstarved(setup, doubts, fork));
  if (setup.settings.branches.empty()) return report;
  if (!report.forked_at_ms) {
    report.AddNote("the run never came to the point of its fork, so no branch ran");
  }
  const jobs::Context& context = setup.job.context;
  std::vector<Report> parts;
  std::vector<std::string> titles;
  for (const Branch& branch : setup.settings.branches) {
    if (!fork.guest) break;
    const std::string title = "the branch " + branch.name;
    if (context.request() == model::Request::kFinish) {
      report.MarkIncomplete(title + " was not run, since the job was finished on request");
      continue;
    }
    context.progress("running " + title);
    const std::string folder = Cat(kBranchesFolder, '/', branch.name);
    const RunSetup own{setup.job,  setup.settings, setup.sample, setup.output / folder,
                       setup.from, setup.phase};
    std::vector<Doubt> own_doubts;
    Report part = TRY(RunBranch(own, own_doubts, fork, branch));
    part.branch = {branch.name, branch.setup};
    part.differences = CompareRuns(part, report);
    TRY(PublishPart(part, own_doubts, setup.output, folder));
    parts.push_back(std::move(part));
    titles.push_back(title);
  }
  // Only now, so that each branch is compared with the run alone.
  for (size_t i = 0; i < parts.size(); ++i) {
    LiftFindings(report, parts[i], titles[i]);
    LiftDoubt(doubts, parts[i], titles[i]);
  }
  report.branches = std::move(parts);
  return report;
}

}  // namespace blastcell::detonate

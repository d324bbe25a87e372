#include "jobs/detonate/branches.h"

#include <algorithm>

#include "base/json.h"
#include "jobs/detonate/compose.h"
#include "jobs/detonate/output/members.h"
#include "report/envelope.h"

namespace blastcell::detonate {

namespace {

// A run that found something is kept, and a real host is not called a second time.
bool WorthRepeating(const Trial& trial, const Json& report) {
  const auto alarming = [](const Json& signature) { return Text(signature, "severity") != "low"; };
  const Json& signatures = Member(report, "signatures");
  return std::none_of(signatures.begin(), signatures.end(), alarming) &&
         Text(Member(report, "run"), "ending") != "timed_out" &&
         trial.options.network.allow.empty() &&
         trial.bench.context.request() == model::Request::kNone;
}

// Runs the sample, and once more if the lab did not keep up and nothing was found.
Expected<Json> RunUnstarved(const Trial& trial, std::vector<Doubt>& doubts, Fork& fork) {
  const jobs::Context& context = trial.bench.context;
  std::vector<Doubt> own;
  Json report = TRY(RunSample(trial, own, fork));
  const auto starved = std::ranges::find(own, true, &Doubt::starved);
  if (starved == own.end() || !WorthRepeating(trial, report)) {
    doubts.insert(doubts.end(), own.begin(), own.end());
    return report;
  }
  context.progress(starved->reason + "; running it again");
  if (report.contains("kept_sandbox")) (void)context.lab.Delete(Text(report, "kept_sandbox"));
  std::error_code error;
  for (const auto& entry : std::filesystem::directory_iterator(trial.output, error)) {
    if (entry.path().filename() != kFirstRunFolder) RemoveTree(entry.path());
  }
  fork = {};
  report = TRY(RunSample(trial, doubts, fork));
  AddNote(report, "this is a second run, since in the first " + starved->reason);
  return report;
}

}  // namespace

Expected<Json> RunWithBranches(const Trial& trial, std::vector<Doubt>& doubts) {
  Fork fork;
  Json report = TRY(RunUnstarved(trial, doubts, fork));
  if (trial.options.branches.empty()) return report;
  Json branches = Json::array();
  if (!report.contains("forked_at_ms")) {
    AddNote(report, "the run never came to the point of its fork, so no branch ran");
  }
  const jobs::Context& context = trial.bench.context;
  for (const Branch& branch : trial.options.branches) {
    if (!fork.guest) break;
    if (context.request() == model::Request::kFinish) {
      report::MarkIncomplete(report, Cat("the branch ", branch.name,
                                         " was not run, since the job was finished on request"));
      continue;
    }
    context.progress("running the branch " + branch.name);
    const std::string folder = "branches/" + branch.name;
    const Trial own{trial.bench, trial.options, trial.sample, trial.output / folder};
    std::vector<Doubt> own_doubts;
    Json part = TRY(RunBranch(own, own_doubts, fork, branch));
    part["branch"] = {{"name", branch.name}, {"setup", branch.setup}};
    part["differences"] = Differences(part, report);
    TRY(PublishPart(part, own_doubts, trial.output, folder));
    branches.push_back(std::move(part));
  }
  for (const Json& part : branches) {
    const std::string name = "the branch " + Text(part["branch"], "name");
    LiftFindings(report, part, name);
    LiftDoubt(doubts, part, name);
  }
  report["branches"] = std::move(branches);
  return report;
}

}  // namespace blastcell::detonate

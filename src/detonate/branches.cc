#include "detonate/branches.h"

#include "base/json.h"
#include "detonate/compose.h"
#include "detonate/output/members.h"
#include "report/envelope.h"

namespace blastcell::detonate {

Expected<Json> RunWithBranches(const Trial& trial, std::vector<Doubt>& doubts) {
  Fork fork;
  Json report = TRY(RunSample(trial, doubts, fork));
  if (trial.options.branches.empty()) return report;
  Json branches = Json::array();
  if (!report.contains("forked_at_ms")) {
    AddNote(report, "the run never came to the point of its fork, so no branch ran");
  }
  const jobs::Context& context = trial.bench.context;
  for (const Branch& branch : trial.options.branches) {
    if (!fork.guest) break;
    if (context.request() == jobs::Request::kFinish) {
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

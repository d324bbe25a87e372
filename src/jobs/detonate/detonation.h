#pragma once
#include <mutex>

#include "behaviour/rules/rule.h"
#include "behaviour/watch.h"
#include "jobs/detonate/judge/decoys.h"
#include "jobs/detonate/phase.h"
#include "jobs/detonate/report.h"
#include "jobs/detonate/sample.h"
#include "jobs/detonate/settings.h"
#include "jobs/detonate/yara.h"
#include "jobs/job.h"

namespace blastcell::detonate {

// What all samples of one job share.
struct JobSetup {
  jobs::Context& context;
  Settings settings;
  std::vector<const behaviour::RuleSet*> rules;
  std::optional<Yara> yara;
  std::mutex assessing;       // A branch may run beside its run, and both use `yara`.
  size_t requests_taken = 0;  // Of the context's branch_requests.

  // Holds the memory of processes, until a run and its branches are over.
  [[nodiscard]] Path MemoryFolder() const { return context.work / "memory"; }
};

// One run of one sample, with its branches.
struct RunSetup {
  JobSetup& job;
  const Settings& settings;  // With the fast or the deep tier.
  const Sample& sample;
  Path output;                   // For its evidence.
  sandbox::SnapshotPtr from;     // A guest that was prepared for it, in place of its template.
  const Phase* phase = nullptr;  // With one, the sample is in that guest already.
  sandbox::SnapshotPtr* end = nullptr;  // Gets the guest as the run leaves it.
};

// Where a run forked: the guest, and all that was known of it then.
struct Fork {
  sandbox::SnapshotPtr origin;  // The template.
  sandbox::SnapshotPtr guest;   // Null if the run did not fork.
  behaviour::CheckpointPtr checkpoint;
  std::shared_ptr<const Report> report;
  std::map<std::string, std::string> placed;
  int64_t started_at = 0;
  std::vector<Decoy> decoys;
};

// How a run learns that somebody wants it forked now, and hands over that fork.
struct ForkOnRequest {
  std::function<bool()> wanted;
  std::function<void(Expected<Fork> fork)> take;
};

// Runs the sample in a guest of its own. A failure of the lab is a report with the status "failed";
// an error is bad input or a cancelled job. `doubts` gains the run's own, and the verdict is left
// to the caller.
Expected<Report> RunSample(const RunSetup& setup, std::vector<Doubt>& doubts, Fork& fork,
                           const ForkOnRequest& on_request);
// The same for a copy of that guest. The report covers the run from its start.
Expected<Report> RunBranch(const RunSetup& setup, std::vector<Doubt>& doubts, const Fork& fork,
                           const Branch& branch);

}  // namespace blastcell::detonate

#pragma once
#include "jobs/detonate/options.h"
#include "jobs/detonate/rules/rule.h"
#include "jobs/detonate/rules/yara.h"
#include "jobs/detonate/sample.h"
#include "jobs/detonate/verdict.h"

namespace blastcell::detonate {

// What all samples of one job share.
struct Bench {
  jobs::Context& context;
  Options options;  // With a seed.
  std::vector<const RuleSet*> rules;
  std::optional<Yara> yara;
};

// One run of one sample, with its branches.
struct Trial {
  Bench& bench;
  const Options& options;  // With a seed, and the fast or the deep tier.
  const Sample& sample;
  Path output;  // For its evidence.
};

// Where a run forked: the guest, and all that was known of it then.
struct Fork {
  sandbox::SnapshotPtr origin;  // The template.
  sandbox::SnapshotPtr guest;   // Null if the run did not fork.
  CheckpointPtr checkpoint;
  std::shared_ptr<const Json> report;
  std::map<std::string, std::string> placed;
  int64_t started_at = 0;
};

// Runs the sample in a guest of its own. A failure of the lab is a report with the status "failed";
// an error is bad input or a cancelled job. `doubts` gains the run's own, and Judge is left to the
// caller.
Expected<Json> RunSample(const Trial& trial, std::vector<Doubt>& doubts, Fork& fork);
// The same for a copy of that guest. The report covers the run from its start.
Expected<Json> RunBranch(const Trial& trial, std::vector<Doubt>& doubts, const Fork& fork,
                         const Branch& branch);

}  // namespace blastcell::detonate

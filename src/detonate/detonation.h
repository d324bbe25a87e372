#pragma once
#include "detonate/options.h"
#include "detonate/rules/rule.h"
#include "detonate/rules/yara.h"
#include "detonate/sample.h"
#include "detonate/verdict.h"

namespace blastcell::detonate {

// What all samples of one job share.
struct Bench {
  jobs::Context& context;
  Options options;
  std::vector<const RuleSet*> rules;
  std::optional<Yara> yara;
};

// Runs one sample in a guest of its own, and writes its evidence below `output`. A failure of the
// lab is a report with the status "failed"; an error is bad input or a cancelled job. `doubts`
// gains the run's own, and Judge is left to the caller.
Expected<Json> Detonate(Bench& bench, const Sample& sample, const Path& output,
                        std::vector<Doubt>& doubts);

}  // namespace blastcell::detonate

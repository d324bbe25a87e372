#pragma once
#include "jobs/detonate/detonation.h"

namespace blastcell::detonate {

// Runs one sample on the tier that the settings or the draw give it, with its evidence below
// `output`. After an escalation the report is the deep run's, with the fast one's in `first_run`.
// Errors and `doubts` are as for RunSample.
Expected<Report> Detonate(JobSetup& job, const Sample& sample, const Path& output,
                          std::vector<Doubt>& doubts);

}  // namespace blastcell::detonate

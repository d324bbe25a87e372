#pragma once
#include "jobs/detonate/detonation.h"

namespace blastcell::detonate {

// Runs one sample, with its evidence below `output`, and again under other conditions if that may
// show more. The report is then the last run's, with the one before in `first_run`. Errors are as
// for RunSample.
Expected<Draft> Detonate(JobSetup& job, const Sample& sample, const Path& output);

}  // namespace blastcell::detonate

#pragma once
#include "jobs/firmware/settings.h"
#include "jobs/job.h"

namespace blastcell::firmware {

// Compares the files that the two sides of `report` have exported to the job's output, with the
// changed lines of each text.
Expected<std::vector<Change>> DiffExports(jobs::Context& context, const Settings& settings,
                                          Report& report);

}  // namespace blastcell::firmware

#pragma once
#include "jobs/job.h"

namespace blastcell::firmware {

// Runs a job of the kind "firmware" (docs/firmware.md), and returns its report.
Expected<Json> RunJob(jobs::Context& context);

}  // namespace blastcell::firmware

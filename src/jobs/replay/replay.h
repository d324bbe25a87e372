#pragma once
#include "jobs/job.h"

// Runs a finished job again, on the generations and at the time that its report records.
namespace blastcell::replay {

// The options of the job of the kind `replay` that repeats `job`, given its record and its report.
Expected<Json> OptionsFor(const Json& job, const Json& report);

// `kind` is the one that the options name. The result is that kind's report, with a member
// `replay` that says what differs.
Expected<Json> Run(const jobs::Kind& kind, jobs::Context& context);

}  // namespace blastcell::replay

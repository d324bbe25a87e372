#pragma once
#include "jobs/job.h"

// The job of the kind `triage`. Its options: `file`, which names the triage file among the inputs,
// and perhaps `attempts`, `bisect`, `clock` and the network's.
namespace blastcell::triage {

Status CheckSweep(const Json& options, const Path& inputs);
Expected<Json> RunSweep(jobs::Context& context);
Status AssistSweep(jobs::Context& context, const std::string& brief, const jobs::Shift& shift);

}  // namespace blastcell::triage

#pragma once
#include "jobs/job.h"

// The job of the kind `triage`. Its options: `file`, which names the triage file among the inputs,
// and perhaps `attempts`, `bisect`, `clock` and the network's.
namespace blastcell::triage {

Status CheckSweep(const Json& options, const Path& inputs);
Expected<Json> RunSweep(jobs::Context& context);
Status AssistSweep(jobs::Context& context, const std::string& brief,
                   const jobs::TaskLoop& task_loop);

// Makes a finished report incomplete for `problem`: every version is inconclusive, and there is no
// range. The counts and the evidence stay.
void MarkDisturbed(Json& report, const std::string& problem);
// Brings note.md, the drafts and the manifest below `output` into line with a report that was
// changed, and puts the manifest's new hash in the report. `output` must not hold the reports yet.
Status RewriteExports(Json& report, const Path& output);

}  // namespace blastcell::triage

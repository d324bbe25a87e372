#pragma once
#include "jobs/job.h"

namespace blastcell::firmware {

// Runs a job of the kind "firmware" (docs/firmware.md), and returns its report.
Expected<Json> RunJob(jobs::Context& context);

// Makes a finished report, and both sides of a diff, incomplete for `problem`. Findings stay, and
// every case that ran becomes an `error`.
void MarkDisturbed(Json& report, const std::string& problem);
// Brings each junit.xml below `output` into line with a report that was changed.
Status RewriteExports(Json& report, const Path& output);

}  // namespace blastcell::firmware

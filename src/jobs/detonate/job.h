#pragma once
#include "jobs/job.h"

namespace blastcell::detonate {

// The job kind "detonation" (docs/detonate.md).
jobs::Kind JobKind();

// Makes a finished report, and those within it, incomplete for `problem`. Findings stay, and
// `no_findings` becomes `inconclusive`.
void MarkDisturbed(Json& report, const std::string& problem);
// Brings the files below `output` that state a verdict into line with a report that was changed:
// the exports, and each inner report's report.json and report.html.
Status RewriteExports(Json& report, const Path& output);

}  // namespace blastcell::detonate

#pragma once
#include "jobs/triage/evidence_store.h"
#include "jobs/triage/report.h"

namespace blastcell::triage {

// Writes the evidence that `report` lists below `output`, with poc.diff and the exports.
Status Publish(Report& report, const Poc& poc, const EvidenceStore& store, const Path& output);

// Writes the exports, which are note.md, osv.json, openvex.json and manifest.sha256, and puts the
// manifest's own hash in the report. `output` must not hold report.json or report.html yet.
Status WriteExports(Report& report, const Path& output);
bool IsExport(std::string_view name);

}  // namespace blastcell::triage

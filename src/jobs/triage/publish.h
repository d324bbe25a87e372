#pragma once
#include "jobs/triage/locker.h"

namespace blastcell::triage {

// Writes the evidence that `report` lists below `output`, with poc.diff, note.md, osv.json,
// openvex.json and manifest.sha256, and puts the manifest's own hash in the report.
Status Publish(Json& report, const Poc& poc, const Locker& locker, const Path& output);
// Only the note, the drafts and the manifest.
Status WriteExports(Json& report, const Path& output);

}  // namespace blastcell::triage

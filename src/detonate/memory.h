#pragma once
#include "detonate/activity.h"
#include "report/evidence.h"
#include "sandbox/sandbox.h"

// The `memory` of a report.
namespace blastcell::detonate {

// Writes the guest's RAM as it is now to memory.raw.
Status KeepGuestMemory(sandbox::Sandbox& guest, const Path& output, Json& report);
// Stores what each process had in memory as it exited.
Status KeepProcessMemory(const Activity& activity, report::EvidenceWriter& evidence, Json& report);

}  // namespace blastcell::detonate

#pragma once
#include "behaviour/activity.h"
#include "jobs/detonate/report.h"
#include "jobs/job.h"

// The `memory` of a report.
namespace blastcell::detonate {

// Writes the guest's RAM as it is now to memory.raw.
Status KeepGuestMemory(sandbox::Sandbox& guest, const Path& output, Report& report);
// Writes the symbol table with which Volatility 3 reads that image. It is made once for each
// kernel, in a guest from `origin` in which no sample has run.
Status KeepSymbols(jobs::Context& context, const sandbox::SnapshotPtr& origin, const Path& output,
                   Report& report);
// Stores what each process had in memory as it exited.
Status KeepProcessMemory(const behaviour::Activity& activity, const Path& output, Report& report);

}  // namespace blastcell::detonate

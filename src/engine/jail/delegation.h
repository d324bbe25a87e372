#pragma once
#include "base/files.h"

namespace blastcell::jail {

// The cgroup v2 folder below which jails get cgroups of their own, or why there is none.
//
// A cgroup counts as delegated when this process is alone in it, may write to it, and it offers the
// cpu, memory and pids controllers: what systemd's Delegate=yes gives. The first call then moves
// this process into a leaf, because a cgroup with processes cannot hand controllers down.
const Expected<Path>& DelegatedCgroup();

}  // namespace blastcell::jail

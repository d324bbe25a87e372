#pragma once
#include "server/cluster/fleet.h"

namespace blastcell::cluster {

// Mends what a death left undone, on threads that last until the process ends. Every API server
// does it; no step minds another that does the same.
void StartHousekeeping(Fleet& fleet);

// Has the workers let go of what they do not use, and then frees the bucket's garbage.
Expected<sandbox::Freed> CollectGarbage(Fleet& fleet);

}  // namespace blastcell::cluster

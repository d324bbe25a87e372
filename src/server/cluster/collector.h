#pragma once
#include "server/cluster/fleet.h"

namespace blastcell::cluster {

// Deletes the chunks that no snapshot, job, upload or running guest needs.
Expected<sandbox::Freed> CollectChunks(Fleet& fleet);

}  // namespace blastcell::cluster

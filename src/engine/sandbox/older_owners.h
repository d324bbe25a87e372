#pragma once
#include "base/files.h"
#include "engine/store/store.h"

namespace blastcell::sandbox {

// A migration. Format 1 of the store had no owners, but its audit log says which key made what.
// This gives snapshots, hibernated sandboxes and jobs those keys as their owners, once.
Status RecoverOwners(store::Store& store, const Path& home);

}  // namespace blastcell::sandbox

#pragma once
#include <memory>

#include "base/files.h"
#include "engine/store/store.h"

// What keeps a state folder's content from being taken for litter.
namespace blastcell::sandbox {

inline Path StorePath(const Path& home) { return home / "store.db"; }

// Refuses a folder that has no store, yet holds files where we keep ours: either the store is lost,
// or the files are somebody else's.
Status CheckStoreIsThere(const Path& home);
Expected<std::unique_ptr<store::Store>> OpenStore(const Path& home);  // After that check.

// Deletes the temporary folders that an earlier server left, and nothing else.
void EmptyScratch(const Path& scratch);

}  // namespace blastcell::sandbox

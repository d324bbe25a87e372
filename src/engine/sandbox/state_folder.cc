#include "engine/sandbox/state_folder.h"

#include <algorithm>

#include "base/text.h"

namespace blastcell::sandbox {
namespace {

namespace fs = std::filesystem;

std::vector<Path> EntriesOf(const Path& folder) {
  std::vector<Path> entries;
  std::error_code error;
  for (fs::directory_iterator at(folder, error), end; at != end; at.increment(error)) {
    entries.push_back(at->path());
  }
  return entries;
}

}  // namespace

Status CheckStoreIsThere(const Path& home) {
  std::error_code missing;
  const uint64_t size = fs::file_size(StorePath(home), missing);
  if (!missing && size > 0) return {};
  std::vector<std::string> filled;
  for (const char* name : {"layers", "files", "jobs", "triage", "scratch"}) {
    if (!std::ranges::all_of(EntriesOf(home / name), TempFolder::IsOne)) {
      filled.push_back(Cat(name, "/"));
    }
  }
  if (filled.empty()) return {};
  return Fail(Fault::kConflict, StorePath(home), missing ? " is missing" : " is empty",
              ", but there are files in ", Join(filled, ", "),
              ". Nothing was deleted. If this is blastcell's state folder, put store.db back from "
              "a backup, or move the folder aside to start afresh. If the files are your own, set "
              "BLASTCELL_HOME to a new folder");
}

Expected<std::unique_ptr<store::Store>> OpenStore(const Path& home) {
  TRY(CheckStoreIsThere(home));
  return store::OpenSqlite(StorePath(home));
}

void EmptyScratch(const Path& scratch) {
  for (const Path& entry : EntriesOf(scratch)) {
    if (TempFolder::IsOne(entry)) RemoveTree(entry);
  }
}

}  // namespace blastcell::sandbox

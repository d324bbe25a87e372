#include "engine/templates/cache.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdio>

namespace blastcell::templates {

Status MakeOnce(const Path& folder, const Path& lock_file, std::string_view doing,
                const Progress& progress, const Fill& fill, Renew renew) {
  if (renew == Renew::kNo && Exists(folder)) return {};
  TRY(MakeFolders(lock_file.parent_path()));
  Fd lock = TRY(OpenFile(lock_file, O_RDWR | O_CREAT));
  if (flock(lock.get(), LOCK_EX | LOCK_NB) != 0) {
    progress("waiting for another download to finish");
    lock = TRY(LockFile(lock_file));
  }
  if (renew == Renew::kNo && Exists(folder)) return {};

  progress(doing);
  const Path drafts = Path(lock_file).replace_extension("drafts");
  RemoveTree(drafts);
  TRY(MakeFolders(drafts));
  TempFolder draft = TRY(TempFolder::Create(drafts));
  TRY(fill(draft.path(), lock));
  chmod(draft.path().c_str(), 0755);  // It is public, and other accounts may share the cache.
  // One call, as a tool chain is thousands of files.
  if (syncfs(lock.get()) != 0) return FailErrno("cannot write ", folder);
  if (!Exists(folder)) return draft.MoveTo(folder);
  if (renameat2(AT_FDCWD, draft.path().c_str(), AT_FDCWD, folder.c_str(), RENAME_EXCHANGE) != 0) {
    return FailErrno("cannot replace ", folder);
  }
  return {};
}

}  // namespace blastcell::templates

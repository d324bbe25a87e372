#include "jobs/triage/checkpoint.h"

#include <fcntl.h>
#include <sys/file.h>

#include "base/hash.h"
#include "base/wire.h"

namespace blastcell::triage {
namespace {

namespace fs = std::filesystem;

Fd TryLock(const Path& folder) {
  auto lock = OpenFile(folder, O_RDONLY | O_DIRECTORY);
  return lock && flock(lock->get(), LOCK_EX | LOCK_NB) == 0 ? std::move(*lock) : Fd();
}

void DropStale(const Path& all) {
  std::error_code error;
  for (const auto& entry : fs::directory_iterator(all, error)) {
    const std::string name = entry.path().filename();
    if (!IsSha256(name + name)) continue;  // Ours are named by half a hash.
    const auto changed = entry.last_write_time(error);
    if (error || fs::file_time_type::clock::now() - changed < std::chrono::days(7)) continue;
    if (const Fd lock = TryLock(entry.path())) RemoveTree(entry.path());
  }
}

}  // namespace

Expected<Checkpoint> Checkpoint::Open(const Path& home, const std::string& key,
                                      const Path& fallback) {
  DropStale(home / "triage");
  Checkpoint checkpoint;
  checkpoint.folder_ = home / "triage" / Sha256(key).substr(0, 32);
  TRY(MakeFolders(checkpoint.folder_));
  checkpoint.lock_ = TryLock(checkpoint.folder_);
  if (!checkpoint.lock_) checkpoint.folder_ = fallback;
  TRY(MakeFolders(checkpoint.folder_));
  return checkpoint;
}

Findings Checkpoint::Load(const std::string& version) const {
  const auto bytes = ReadFile(folder_ / Cat(version, ".findings"), 256 << 20);
  Findings findings = bytes.and_then(wire::Decode<Findings>).value_or(Findings{version});
  // What went wrong last time gets another chance.
  if (!findings.invalid.empty()) return {version};
  findings.cut_short.clear();
  return findings;
}

Status Checkpoint::Save(const Findings& findings) const {
  return ReplaceFile(folder_ / Cat(findings.version, ".findings"), wire::Encode(findings), 0600);
}

}  // namespace blastcell::triage

#include "jobs/triage/checkpoint.h"

#include <fcntl.h>
#include <sys/file.h>

#include "base/hash.h"
#include "codec/codec.h"
#include "jobs/triage/judge/version.h"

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

Expected<VersionEvidence> ReadCheckpoint(const Path& folder, const std::string& version) {
  constexpr size_t kMaxBytes = 256 << 20;
  const std::string text = TRY(ReadFile(folder / Cat(version, ".json"), kMaxBytes));
  return codec::Decode<VersionEvidence>(text, "checkpoint");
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

VersionEvidence Checkpoint::Load(const std::string& version) const {
  Expected<VersionEvidence> evidence = ReadCheckpoint(folder_, version);
  // What went wrong last time gets another chance.
  if (!evidence || !WhyInvalid(*evidence).empty()) return {version};
  evidence->lab_failure.clear();
  evidence->ended_on_request = false;
  return std::move(*evidence);
}

Status Checkpoint::Save(const VersionEvidence& evidence) const {
  return ReplaceFile(folder_ / Cat(evidence.version, ".json"), codec::Encode(evidence), 0600);
}

}  // namespace blastcell::triage

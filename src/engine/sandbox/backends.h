#pragma once
#include <mutex>

#include "engine/sandbox/lab.h"
#include "engine/vmm/vmm.h"

namespace blastcell::sandbox {

// Chooses the best back end that really works on this host. Thread-safe.
class Backends {
 public:
  explicit Backends(const LabSettings& settings) : settings_(settings) {}

  Expected<Platform> Choose(const Path& probe_kernel);  // As Lab::ChoosePlatform.
  // The chosen back end, or QEMU for a machine that only QEMU can be.
  Expected<vmm::Backend*> For(const vmm::Machine& machine, const Path& probe_kernel);
  Status Fits(const SnapshotInfo& snapshot, const Path& probe_kernel);
  // One failure only raises a doubt, since the host may have been too busy.
  void NoteFailedRestore(const SnapshotInfo& snapshot, const std::string& cause);
  // Calls `restore` if there is a doubt, or if it has not succeeded since the host restarted or the
  // VMM changed. If it notes a failure, the snapshot no longer fits until the server stops.
  void ProbeRestore(const SnapshotInfo& snapshot, const std::function<bool()>& restore);

 private:
  Status ChooseOnce(const Path& probe_kernel);

  const LabSettings& settings_;
  std::mutex mutex_;
  std::unique_ptr<vmm::Backend> chosen_;
  std::unique_ptr<vmm::Backend> emulator_;
  std::unique_ptr<vmm::Backend> qemu_with_kvm_;  // Beside Firecracker, which has only one board.
  std::vector<std::string> reasons_;
  std::map<std::string, std::string> doubts_;  // Both have the causes, by snapshot.
  std::map<std::string, std::string> unrestorable_;
};

// One sentence on what stands between a guest and the host.
std::string DescribeIsolation(const vmm::Identity& backend);

// The file that remembers the outcome of each probe. Deleting it repeats them.
Path ProbeCache(const Path& home);

}  // namespace blastcell::sandbox

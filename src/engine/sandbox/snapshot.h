#pragma once
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "engine/image/image.h"
#include "engine/vmm/machine.h"

namespace blastcell::sandbox {

using Metadata = std::map<std::string, std::string>;

// The owner of what was stored before there were owners, if the audit log does not tell.
inline constexpr char kUnknownOwner[] = "(unknown)";

// What a sandbox inherits from its template, through every snapshot and fork.
struct Lineage {
  std::string template_name;
  std::string generation;  // The id of the template's snapshot.
  vmm::Machine machine;
  std::string kernel;  // Ids from Snapshots::AddFile.
  std::string initrd;
  std::string kernel_release;
  std::string kernel_arguments;  // Beyond the back end's own.
  std::vector<std::string> env;  // NAME=VALUE, for every command.
  // Why this machine, or one that it comes from, was booted from a snapshot's disk and not
  // restored.
  std::string fresh_boot;
};

// What a user is told of such a boot.
inline std::string FreshBootNote(const std::string& why) {
  return "the disk is booted afresh, without the processes and all else that was only in memory: " +
         why;
}

// A template's step and a hibernated sandbox each keep their snapshot from users.
enum class KeptFor { kUser, kTemplate, kSandbox, kJob };
std::string_view NameOf(KeptFor kept_for);  // As it is stored and shown; empty for kUser.

// What is known of a snapshot without opening its files.
struct SnapshotInfo {
  std::string id;
  std::string sandbox_id;              // Whom it was taken of.
  std::string parent;                  // The snapshot which that sandbox was restored from, if any.
  std::vector<std::string> ancestors;  // Those of that sandbox, as in sandbox::Info.
  KeptFor kept_for = KeptFor::kUser;
  std::string owner;  // As in sandbox::Info.
  int64_t created_at = 0;
  int64_t expires_at = 0;   // On the steady clock (base/steady_clock.h). 0: never.
  int64_t guest_time = 0;   // The guest's wall clock when it froze.
  uint64_t size_bytes = 0;  // What it adds to its parent.
  Metadata metadata;
  Lineage lineage;
  std::string backend;  // "qemu-tcg", "qemu-kvm" or "firecracker".
  std::string backend_version;
  std::vector<std::string> cpu_features;  // Of the host, where the guest could see them.
  std::string network_mode;
  std::vector<std::string> allow;
};

// A whole machine at one instant. Immutable; holding one keeps its files usable, whatever is
// deleted meanwhile.
struct Snapshot : SnapshotInfo {
  image::Image memory;
  image::Image disk;
  image::LayerPtr devices;  // The VMM's own state, opaque to us.
  uint64_t devices_size = 0;
};

using SnapshotPtr = std::shared_ptr<const Snapshot>;

}  // namespace blastcell::sandbox

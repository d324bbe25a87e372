#pragma once
#include <string>

#include "sandbox/lab.h"

namespace blastcell::firmware {

// What takes the place of a device's board and kernel: an emulated machine, a kernel for it, and a
// small system (guest/firmware/device) that runs the firmware's own root filesystem.
struct StandIn {
  vmm::Machine machine;
  std::string release;
  Path kernel;
  Path modules;
  Path system;  // Holds `agent` and `disk`.

  // For a report's `rootfs.arch` and `rootfs.endian`; kBadInput if there is none. Its parts are
  // downloaded or compiled on first need, and kept in CacheFolder().
  static Expected<StandIn> Fetch(const std::string& arch, const std::string& endian,
                                 const Progress& progress);
  [[nodiscard]] Expected<std::string> Initrd() const;
  Expected<sandbox::SandboxPtr> Boot(sandbox::Lab& lab, sandbox::Options options) const;
};

}  // namespace blastcell::firmware

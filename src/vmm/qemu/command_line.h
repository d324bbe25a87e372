#pragma once
#include <string>
#include <vector>

#include "vmm/vmm.h"

namespace blastcell::vmm {

// The descriptors that QEMU is started with.
enum QemuFd { kShimFd = 3, kMonitorFd, kConsoleFd, kAgentFd, kTapFd, kDiskFd, kQemuFdCount };

// QEMU's arguments for a machine, apart from the source of its RAM and its disk: the caller defines
// an object `ram`, and a block node `disk` if the hardware has one. The kernel's paths are used as
// they are.
Expected<std::vector<std::string>> QemuArguments(const Hardware& hardware,
                                                 const std::optional<Kernel>& kernel,
                                                 bool with_kvm);

inline constexpr uint64_t kTranslationCacheMb = 256;

}  // namespace blastcell::vmm

#pragma once
#include <string>
#include <vector>

#include "engine/vmm/vmm.h"
#include "protocol/emulator.h"

namespace blastcell::vmm {

// QEMU's arguments for a machine, apart from the source of its RAM and its disk: the caller defines
// an object `ram`, and a block node `disk` if the hardware has one. The kernel's paths are used as
// they are.
Expected<std::vector<std::string>> QemuArguments(const Hardware& hardware,
                                                 const std::optional<Kernel>& kernel,
                                                 bool with_kvm);

inline constexpr uint64_t kTranslationCacheMb = 256;

}  // namespace blastcell::vmm

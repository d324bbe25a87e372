#pragma once
#include "engine/vmm/vmm.h"

namespace blastcell::vmm {

inline constexpr char kShimLibrary[] = "blastcell-qemu-shim.so";

Expected<std::unique_ptr<Vm>> StartQemu(const Hardware& hardware,
                                        const std::optional<Kernel>& kernel, bool with_kvm);

// The program for a machine, or an error with the command that installs it.
Expected<Path> FindQemu(const Machine& machine);
Expected<std::string> QemuVersion(const Machine& machine);

}  // namespace blastcell::vmm

#pragma once
#include <cstdint>
#include <string>
#include <vector>

#include "base/expected.h"

namespace blastcell::vmm {

// The rate of the host's time-stamp counter, which an emulated guest reads directly.
uint64_t TscKilohertz();

// What a snapshot depends on: with KVM the processor's model and instruction sets, and without it
// the rate of the time-stamp counter.
std::vector<std::string> CpuFeatures(bool with_kvm);
// One more such entry, for a VMM whose snapshots also depend on the host's kernel.
std::string KernelSeriesFeature();

// kConflict names what is in `needed` but not in `offered`.
Status CheckCpuFeatures(const std::vector<std::string>& needed,
                        const std::vector<std::string>& offered);

// Fails, with the fix, unless this user may open /dev/kvm.
Status CheckKvmAccess();

}  // namespace blastcell::vmm

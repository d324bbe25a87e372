// SPDX-License-Identifier: Apache-2.0 OR GPL-2.0-only
#pragma once
#include <cstddef>
#include <cstdint>

// What the server and the shim say over a packet socket. The shim first sends the address of the
// guest's RAM, as a uint64_t. It then answers each Request with an errno, or 0, as a uint64_t.
namespace blastcell::vmm::shim {

inline constexpr int kSocket = 3;
inline constexpr int kCoverageFile = 9;
inline constexpr char kRamBytesVariable[] = "BLASTCELL_RAM_BYTES";
// With this variable, the shim prints what QEMU lacks for a rewind, and ends it.
inline constexpr char kProbeVariable[] = "BLASTCELL_PROBE_REWIND";
inline constexpr int kMaxDescriptors = 64;
// Each mapping may also split the one below it, and Linux allows a process 65,530. Those beyond
// this number are copied.
inline constexpr uint64_t kMaxMappings = 30'000;

struct Mapping {  // In bytes.
  uint64_t offset;
  uint64_t length;
  uint64_t file_offset;
  uint64_t layer;
};

struct Request {
  enum Type : uint64_t {
    // Maps a snapshot. The descriptors are a file of `count` Mappings, and then the layers.
    kLoad,
    // Stops the machine, and resets its devices, which may write to RAM.
    kReset,
    // The descriptors are a file of `count` Mappings whose writes are to be undone, the device
    // state, and one for each of the `replaced` descriptors of QEMU.
    kRewind,
  };
  Type type = kLoad;
  uint64_t count = 0;
  int32_t replaced[4] = {};  // Ends with 0.
};

}  // namespace blastcell::vmm::shim

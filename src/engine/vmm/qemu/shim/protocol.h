#pragma once
#include <cstdint>

// What the server and the shim say over a packet socket:
//  1. The shim sends the address of the guest's RAM, as a uint64_t.
//  2. For a restore, the server sends the number of Mappings as a uint64_t, with descriptors: a
//  file
//     that holds the Mappings, and then the layers.
//  3. The shim answers with an errno, or 0, as a uint64_t.
namespace blastcell::vmm::shim {

inline constexpr int kSocket = 3;
inline constexpr char kRamBytesVariable[] = "BLASTCELL_RAM_BYTES";
inline constexpr int kMaxDescriptors = 64;

struct Mapping {  // In bytes.
  uint64_t offset;
  uint64_t length;
  uint64_t file_offset;
  uint64_t layer;
};

}  // namespace blastcell::vmm::shim

// SPDX-License-Identifier: Apache-2.0 OR GPL-2.0-only
#pragma once
#include <cstddef>
#include <cstdint>

// The coverage of an emulated guest: one byte for each block of code, by its hash, that counts up
// to 255.
namespace blastcell::coverage {

inline constexpr int kCounterBits = 17;
inline constexpr size_t kCounters = size_t{1} << kCounterBits;

// A stand-in's own programs are linked here (guest/firmware/standin), and are not counted.
inline constexpr uint64_t kLabCodeStart = 0x38000000;
inline constexpr uint64_t kLabCodeBytes = 16 << 20;

inline bool IsLabCode(uint64_t address) { return address - kLabCodeStart < kLabCodeBytes; }

}  // namespace blastcell::coverage

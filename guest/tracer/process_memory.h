#pragma once
#include <cstdint>

#include "base/fd.h"

namespace blastcell::guest {

struct MemoryCopy {
  Fd file;
  uint64_t size = 0;
  bool cut = false;
};

// The resident pages of a thread's memory that no file backs, one after another in address order,
// up to `limit` bytes and to what the guest has room for.
Expected<MemoryCopy> CopyProcessMemory(uint32_t thread, uint64_t limit);

}  // namespace blastcell::guest

#pragma once
#include <cstdint>

#include "base/fd.h"

namespace blastcell::guest {

struct MemoryCopy {
  Fd file;
  bool cut = false;
};

// The resident pages of a thread's memory that no file backs, one after another in address order,
// up to `limit` bytes.
Expected<MemoryCopy> CopyProcessMemory(uint32_t thread, uint64_t limit);

}  // namespace blastcell::guest

// SPDX-License-Identifier: Apache-2.0 OR GPL-2.0-only
#pragma once
#include <unistd.h>

#include "engine/vmm/qemu/shim/protocol.h"

namespace blastcell::vmm::shim {

// These carry out the requests of their names, and return an errno or 0.
int Reset();
int Rewind(char* ram, const Request& request, const int* fds);

// False if the file is short, or `use` returns false.
bool ForEachMapping(int file, uint64_t count, const auto& use) {
  for (uint64_t first = 0; first < count;) {
    Mapping batch[256];
    const ssize_t size = pread(file, batch, sizeof batch, first * sizeof(Mapping));
    if (size <= 0) return false;
    for (size_t n = 0; n < size / sizeof(Mapping); ++n, ++first) {
      if (!use(batch[n])) return false;
    }
  }
  return true;
}

}  // namespace blastcell::vmm::shim

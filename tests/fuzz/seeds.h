#pragma once
#include <cstdlib>
#include <string>
#include <vector>

#include "base/files.h"

namespace blastcell {

// Writes a fuzzer's first inputs into the folder that BLASTCELL_FUZZ_SEEDS names, if any.
inline int WriteSeeds(const std::vector<std::string>& seeds) {
  const char* folder = std::getenv("BLASTCELL_FUZZ_SEEDS");
  for (size_t n = 0; folder != nullptr && n < seeds.size(); ++n) {
    if (!WriteFile(Path(folder) / Cat("seed-", n), seeds[n])) std::abort();
  }
  return 0;
}

inline std::string_view Input(const uint8_t* data, size_t size) {
  return {reinterpret_cast<const char*>(data), size};
}

}  // namespace blastcell

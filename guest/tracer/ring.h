#pragma once
#include <cstdint>
#include <string_view>

#include "base/expected.h"

namespace blastcell::guest {

// The reading end of a BPF ring buffer. Unlike libbpf's, its mappings are not copied by fork.
class Ring {
 public:
  static Expected<Ring> Map(int map);
  [[nodiscard]] std::string_view Peek() const;  // The next record, or nothing.
  void Pop(std::string_view record);

 private:
  uint64_t* consumed_ = nullptr;
  const uint64_t* produced_ = nullptr;
  const char* data_ = nullptr;
};

}  // namespace blastcell::guest

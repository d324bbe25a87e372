#pragma once
#include <cstdint>

#include "base/files.h"

namespace blastcell::store {

// Disk space that a file holds back, so that the store can still be opened and written when the
// disk is full: deleting a job, a snapshot or a key is a write too. Not thread-safe.
class Reserve {
 public:
  static constexpr int64_t kBytes = 16 << 20;

  explicit Reserve(Path file) : file_(std::move(file)) {}

  // Grows the file to kBytes, or on a small disk to an eighth of the room that there is.
  void Refill() const;
  // Gives some of it back. False if nothing is left, or if the disk has room anyway.
  [[nodiscard]] bool Release() const;

 private:
  Path file_;
};

}  // namespace blastcell::store

#pragma once
#include <mutex>
#include <string>
#include <thread>

#include "base/fd.h"

namespace blastcell::sandbox {

// Keeps the end of what a guest writes to its serial port. Thread-safe.
class Console {
 public:
  explicit Console(Fd socket);
  ~Console();

  [[nodiscard]] std::string Read(uint64_t& from) const;  // As Sandbox::Console.
  // The line that best says why the guest stopped, as printable text. May be empty.
  [[nodiscard]] std::string LastWords() const;

 private:
  void Record();

  Fd socket_;
  mutable std::mutex mutex_;
  std::string kept_;
  uint64_t total_ = 0;
  std::thread recorder_;
};

}  // namespace blastcell::sandbox

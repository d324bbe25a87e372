#pragma once
#include <atomic>
#include <functional>
#include <mutex>
#include <string>
#include <thread>

#include "base/fd.h"

namespace blastcell::sandbox {

// Keeps the end of what a guest writes to its serial port. Thread-safe.
class Console {
 public:
  // A kernel that halts leaves its VMM running, as does one that powers off under Firecracker. Only
  // its last line shows that. `on_halt` is then called, on another thread.
  explicit Console(
      Fd socket, std::function<void()> on_halt = [] {});
  ~Console();

  [[nodiscard]] std::string Read(uint64_t& from) const;  // As Sandbox::Console.
  // The line that best says why the guest stopped, as printable text. May be empty.
  [[nodiscard]] std::string LastWords() const;
  [[nodiscard]] bool halted() const { return halted_; }

 private:
  void Record();

  Fd socket_;
  std::function<void()> on_halt_;
  std::atomic<bool> halted_ = false;
  mutable std::mutex mutex_;
  std::string kept_;
  uint64_t total_ = 0;
  std::thread recorder_;
};

}  // namespace blastcell::sandbox

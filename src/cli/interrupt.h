#pragma once
#include <functional>

namespace blastcell::cli {

// While it lives, SIGINT, SIGTERM and SIGHUP run `cleanup` on another thread, for at most ten
// seconds, and then end the process by that signal.
class OnInterrupt {
 public:
  explicit OnInterrupt(std::function<void()> cleanup);
  OnInterrupt(const OnInterrupt&) = delete;
  ~OnInterrupt();

 private:
  std::function<void()> cleanup_;
};

}  // namespace blastcell::cli

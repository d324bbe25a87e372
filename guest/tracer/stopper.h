#pragma once
#include <string_view>
#include <vector>

#include "base/clock.h"
#include "guest/tracer/hooks.h"

namespace blastcell::guest {

// Holds a traced program at the point where the host wants to fork the machine.
class Stopper {
 public:
  explicit Stopper(Hooks& hooks) : hooks_(hooks) {}

  // `point` is "start", "dns", "vm-check", a number of milliseconds, or empty for none.
  Status Arm(std::string_view point);
  void Disarm();
  void Release();
  void OnStopped(pid_t pid);  // By the eBPF programs.
  bool TakeDue();             // True once, when the point is a time and has come.
  // How far the clocks may be moved without passing the point.
  [[nodiscard]] Millis slack() const;

 private:
  Hooks& hooks_;
  Deadline due_ = kNever;
  std::vector<pid_t> stopped_;
  bool armed_ = false;
  bool reached_ = false;
};

}  // namespace blastcell::guest

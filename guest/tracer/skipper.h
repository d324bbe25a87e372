#pragma once
#include <cstdint>
#include <string>

#include "base/clock.h"
#include "base/expected.h"
#include "guest/tracer/state.h"

namespace blastcell::guest {

// Skips the time in which the whole guest only sleeps, by moving its clock source on to the next
// timer that a program waits for. On a kernel that refuses the module, nothing is skipped.
class Skipper {
 public:
  static constexpr Millis kMaxSkipped = 24h;

  explicit Skipper(volatile bc_state& state);
  void Start(std::string usual_sockets) {
    skipped_ = 0ms;
    usual_sockets_ = std::move(usual_sockets);
  }
  // Call it when the trace has been quiet. Returns whether the clocks moved.
  bool Step(Millis at_most);
  // Moves the clocks on to `uptime` at once, puts the wall clock back, and leaves no module behind.
  Status Age(Millis uptime);
  [[nodiscard]] Millis skipped() const { return skipped_; }

 private:
  bool AwaitsNetwork();

  volatile bc_state& state_;
  std::string module_;  // Until the first skip, so that other guests never show it.
  bool loaded_ = false;
  Millis skipped_{};
  std::string usual_sockets_;
  std::string traffic_;
  Deadline traffic_changed_;
};

}  // namespace blastcell::guest

#pragma once
#include <string>
#include <vector>

#include "base/clock.h"

namespace blastcell::model {

// The time that a guest lost to its host. A guest's clock runs on while its VMM is stopped or waits
// for a processor, so its programs can time out through no fault of theirs.
class Lag {
 public:
  // What was lost since the tick before.
  struct Tick {
    Deadline at;
    Millis waited{};          // By the VMM, for a processor or for the host's disk.
    Millis stopped{};         // The VMM, or the server, which is the guest's disk.
    Millis network_waited{};  // The same two for the network helper.
    Millis network_stopped{};
    [[nodiscard]] Millis lost() const;
  };

  Lag() = default;
  explicit Lag(Deadline start) : start_(start) {}
  void Add(const Tick& tick) { ticks_.push_back(tick); }  // In order of time.

  [[nodiscard]] Millis elapsed() const;
  // By the guest or its network, and never more than the time between the two.
  [[nodiscard]] Millis Lost(Deadline from = {}, Deadline to = kNever) const;

  // These two say why nothing that the guest failed to do can be believed, or are empty.
  // Something was stopped for a second. The helper counts only for a guest that used the network.
  [[nodiscard]] std::string Stall(bool used_network) const;
  // That, or for five seconds the guest ran at a sixth of its speed or less.
  [[nodiscard]] std::string Starvation(bool used_network) const;

 private:
  // The greatest sum within any `window`.
  [[nodiscard]] Millis Worst(Millis Tick::*what, Millis window) const;

  Deadline start_;
  std::vector<Tick> ticks_;
};

// Whether losing so much of `span` can explain that something timed out within it.
bool CouldCauseTimeout(Millis lost, Millis span);

// Whether an exit status is one by which programs tell of a timeout: that of timeout(1) or of curl,
// or a shell's for SIGALRM and SIGKILL.
inline constexpr int kTimedOut = 124;
inline constexpr int kCurlTimedOut = 28;
bool MeansTimeout(int exit_status);

// "the lab did not keep up: CAUSE", as every job words it.
std::string FellBehind(const std::string& cause);
std::string InSeconds(Millis time);  // "2.5 s".

}  // namespace blastcell::model

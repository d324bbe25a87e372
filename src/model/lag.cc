#include "model/lag.h"

#include <algorithm>
#include <csignal>

#include "base/cat.h"

namespace blastcell::model {
namespace {

constexpr Millis kStall = 1s;
// Ordinary load makes a guest two to four times slower.
constexpr Millis kWindow = 5s;
constexpr Millis kStarved = kWindow * 5 / 6;
// Programs rarely set a shorter timeout than a second, and do not spend all of it working.
constexpr Millis kNoticeable = 500ms;

}  // namespace

Millis Lag::Tick::lost() const {
  return std::max({waited, stopped, network_waited, network_stopped});
}

Millis Lag::elapsed() const {
  return ticks_.empty() ? 0ms : std::chrono::ceil<Millis>(ticks_.back().at - start_);
}

Millis Lag::Lost(Deadline from, Deadline to) const {
  from = std::max(from, start_);
  to = std::min(to, start_ + elapsed());
  if (to <= from) return 0ms;
  // The tick that ends after `to` began before it.
  const auto first = std::ranges::upper_bound(ticks_, from, {}, &Tick::at);
  Millis lost{};
  for (auto tick = first; tick != ticks_.end(); ++tick) {
    lost += tick->lost();
    if (tick->at >= to) break;
  }
  return std::min(lost, std::chrono::floor<Millis>(to - from));
}

Millis Lag::Worst(Millis Tick::*what, Millis window) const {
  Millis worst{};
  Millis sum{};
  auto oldest = ticks_.begin();
  for (const Tick& tick : ticks_) {
    sum += tick.*what;
    for (; tick.at - oldest->at >= window; ++oldest) sum -= (*oldest).*what;
    worst = std::max(worst, sum);
  }
  return worst;
}

std::string Lag::Stall(bool used_network) const {
  const Millis whole = elapsed() + 1ms;
  if (const Millis stopped = Worst(&Tick::stopped, whole); stopped >= kStall) {
    return Cat("the guest's VMM or the server was stopped for ", InSeconds(stopped));
  }
  if (!used_network) return "";
  if (const Millis stopped = Worst(&Tick::network_stopped, whole); stopped >= kStall) {
    return Cat("the fake internet was stopped for ", InSeconds(stopped));
  }
  // Many short waits are ordinary, as long as it gets to answer between them.
  if (const Millis waited = Worst(&Tick::network_waited, kStall); waited >= kStall) {
    return Cat("the fake internet waited ", InSeconds(waited), " for a processor");
  }
  return "";
}

std::string Lag::Starvation(bool used_network) const {
  if (std::string stall = Stall(used_network); !stall.empty()) return stall;
  if (Worst(&Tick::waited, kWindow) < kStarved) return "";
  return Cat("the guest waited for the host during ", InSeconds(Lost()), " of ",
             InSeconds(elapsed()));
}

bool CouldCauseTimeout(Millis lost, Millis span) { return lost >= kNoticeable && 4 * lost >= span; }

bool MeansTimeout(int exit_status) {
  return exit_status == kTimedOut || exit_status == kCurlTimedOut || exit_status == 128 + SIGALRM ||
         exit_status == 128 + SIGKILL;
}

std::string FellBehind(const std::string& cause) { return "the lab did not keep up: " + cause; }

std::string InSeconds(Millis time) { return Cat(time / 1s, '.', time % 1s / 100ms, " s"); }

}  // namespace blastcell::model

#include "guest/tracer/skipper.h"

#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>

#include "base/text.h"
#include "guest/tracer/clock_module.h"
#include "guest/tracer/idleness.h"

namespace blastcell::guest {
namespace {

constexpr Millis kShortest = 200ms;
constexpr Millis kTimeToAnswer = 2s;  // For the fake internet, whose time is real.

bool Has(std::string_view text, std::string_view part) {
  return text.find(part) != std::string::npos;
}

// Each timer takes two lines:
//   #1: <00000000e3f1a2b4>, hrtimer_wakeup, S:01
//   # expires at 910-960 nsecs [in 200 to 250 nsecs]
std::optional<Millis> NextTimer() {
  std::optional<Millis> next;
  bool awaited = false;
  for (const std::string& line : Split(ReadProc("/proc/timer_list"), '\n')) {
    if (const size_t at = line.find(" to "); awaited && at != std::string::npos) {
      const Millis left(strtoll(&line[at + 4], nullptr, 10) / 1'000'000);
      next = std::min(next.value_or(left), left);
    }
    awaited = Has(line, "hrtimer_wakeup") || Has(line, "it_real_fn") ||
              Has(line, "posix_timer_fn") || Has(line, "timerfd_tmrproc");
  }
  return next;
}

}  // namespace

Skipper::Skipper(volatile bc_state& state)
    : state_(state), module_(MakeClockModule(state.skipped_ms_address, false).value_or("")) {}

bool Skipper::AwaitsNetwork() {
  std::string traffic = NetworkState(usual_sockets_);
  if (traffic.empty()) return false;
  if (traffic != traffic_) {
    traffic_ = std::move(traffic);
    traffic_changed_ = Now();
  }
  return Now() < traffic_changed_ + kTimeToAnswer;
}

Status Skipper::Age(Millis uptime) {
  const auto missing = std::chrono::ceil<Millis>(uptime - Now().time_since_epoch());
  if (missing <= 0ms) return {};
  if (!loaded_) {
    const std::string module = TRY(MakeClockModule(state_.skipped_ms_address, true));
    if (syscall(SYS_init_module, module.data(), module.size(), "") != 0) {
      return FailErrno("the kernel refuses the clock module");
    }
  }
  timespec wall{};
  clock_gettime(CLOCK_REALTIME, &wall);
  state_.skipped_ms = state_.skipped_ms + missing.count();
  usleep(20'000);  // Until a tick has counted it.
  clock_settime(CLOCK_REALTIME, &wall);
  if (loaded_) return {};
  if (syscall(SYS_delete_module, kClockModuleName, O_NONBLOCK) != 0) {
    return FailErrno("cannot remove the clock module");
  }
  state_.skipped_ms = 0;
  return {};
}

bool Skipper::Step(Millis at_most) {
  if (at_most <= 0ms) return false;
  if ((!loaded_ && module_.empty()) || skipped_ >= kMaxSkipped || !IsIdle() || AwaitsNetwork())
    return false;
  const std::optional<Millis> next = NextTimer();
  if (!next || *next < kShortest) return false;
  if (!loaded_) {
    loaded_ = syscall(SYS_init_module, module_.data(), module_.size(), "") == 0;
    module_.clear();
    return loaded_;  // That took a while, so look again.
  }
  const Millis step = std::min({*next, kMaxSkipped - skipped_, at_most});
  state_.skipped_ms = state_.skipped_ms + step.count();
  skipped_ += step;
  return true;
}

}  // namespace blastcell::guest

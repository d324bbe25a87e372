#include "base/steady_clock.h"

#include <atomic>
#include <ctime>

#include "base/clock.h"
#include "base/files.h"
#include "base/text.h"

namespace blastcell {
namespace {

std::atomic<int64_t>& TimeAtBoot() {
  static std::atomic<int64_t> time = WallMillis() - MillisSinceBoot();
  return time;
}

}  // namespace

int64_t MillisSinceBoot() {
  timespec now{};
  clock_gettime(CLOCK_BOOTTIME, &now);
  return now.tv_sec * 1000 + now.tv_nsec / 1'000'000;
}

const std::string& BootId() {
  static const std::string id(Trim(ReadFile("/proc/sys/kernel/random/boot_id").value_or("")));
  return id;
}

int64_t SteadyMillis() { return TimeAtBoot() + MillisSinceBoot(); }

void SetSteadyMillis(int64_t now) { TimeAtBoot() = now - MillisSinceBoot(); }

int64_t WallLeadMillis() {
  return std::chrono::round<std::chrono::seconds>(Millis(WallMillis() - SteadyMillis())) / 1ms;
}

}  // namespace blastcell

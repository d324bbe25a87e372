#include <fcntl.h>
#include <linux/random.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <ctime>

#include "base/fd.h"
#include "guest/agent/boot.h"

namespace blastcell::guest {
namespace {

Status Reseed(const std::string& entropy) {
  // Opened at boot: what /dev holds later is up to the guest.
  static const Fd device(open("/dev/urandom", O_WRONLY | O_CLOEXEC));
  struct {
    int bits;
    int size;
    char bytes[32];
  } pool{};
  pool.size = static_cast<int>(entropy.copy(pool.bytes, sizeof pool.bytes));
  pool.bits = pool.size * 8;
  if (ioctl(device.get(), RNDADDENTROPY, &pool) != 0 || ioctl(device.get(), RNDRESEEDCRNG) != 0) {
    return FailErrno("cannot reseed the random generator");
  }
  return {};
}

}  // namespace

Status TakeIdentity(const protocol::Hello& hello) {
#if defined(__powerpc__) || defined(__mips__)
  // QEMU 7.2 does not restore the processor's timer. The kernel sets it again for a sleep that ends
  // before all others.
  const timespec long_ago{0, 1};
  clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &long_ago, nullptr);
#endif
  if (!hello.entropy.empty()) TRY(Reseed(hello.entropy));
  const timespec time{static_cast<time_t>(hello.time_ms / 1000),
                      static_cast<long>(hello.time_ms % 1000 * 1'000'000)};
  if (clock_settime(CLOCK_REALTIME, &time) != 0) return FailErrno("cannot set the clock");
  if (!hello.hostname.empty() && sethostname(hello.hostname.data(), hello.hostname.size()) != 0) {
    return FailErrno("cannot set the host name");
  }
  return {};
}

}  // namespace blastcell::guest

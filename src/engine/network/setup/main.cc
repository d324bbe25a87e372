// blastcell-netsetup: does for the server what a program with threads cannot do itself.
//
//   create   Makes a namespace. Answers with the TAP device and the namespace, and once that is
//            configured, with the capture socket and the helper's sockets.
//   sockets  Answers with new TCP sockets of the namespace on descriptor 4.
#include <fcntl.h>
#include <linux/capability.h>
#include <linux/if_tun.h>
#include <linux/nsfs.h>
#include <net/if.h>
#include <net/if_arp.h>
#include <netinet/ether.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <cstring>

#include "base/user_namespace.h"
#include "engine/network/internet.h"
#include "engine/network/protocol.h"
#include "engine/network/setup/setup.h"

namespace blastcell::network::setup {
namespace {

constexpr int kSocketsAtOnce = 8;

Status Answer(const std::vector<Fd>& fds) {
  std::vector<int> numbers;
  numbers.reserve(fds.size());
  for (const Fd& fd : fds) numbers.push_back(fd.get());
  return SendPacket(kControlFd, kSetupDone, numbers);
}

// Root enters the namespace directly, if it has CAP_SYS_ADMIN. Otherwise a jail is built from
// within our user namespace, which must then have the jail's user.
bool JailsNeedNobody() { return !HasCapability(CAP_SYS_ADMIN) && CanBecomeNobody(); }

Expected<Fd> MakeTap() {
  Fd tap = TRY(OpenFile("/dev/net/tun", O_RDWR | O_NONBLOCK));
  ifreq request{};
  std::memcpy(request.ifr_name, kTapName, sizeof kTapName);
  request.ifr_flags = IFF_TAP | IFF_NO_PI | IFF_VNET_HDR;
  if (ioctl(tap.get(), TUNSETIFF, &request) != 0) return FailErrno("cannot create a TAP device");
  request.ifr_hwaddr.sa_family = ARPHRD_ETHER;
  std::memcpy(request.ifr_hwaddr.sa_data, ether_aton(kGatewayMac), ETH_ALEN);
  if (ioctl(tap.get(), SIOCSIFHWADDR, &request) != 0) return FailErrno("cannot set its address");
  return tap;
}

Status Create() {
  TRY(EnterUserNamespace(CLONE_NEWNET, JailsNeedNobody()));
  std::vector<Fd> fds;
  fds.push_back(TRY(MakeTap()));
  fds.push_back(TRY(OpenFile("/proc/self/ns/net", O_RDONLY)));
  TRY(Answer(fds));
  fds.clear();

  const bool with_ipv6 = static_cast<bool>(Fd(socket(AF_INET6, SOCK_DGRAM | SOCK_CLOEXEC, 0)));
  TRY(LoadRules());
  TRY(ConfigureRoutes(with_ipv6));
  fds.push_back(TRY(OpenCaptureSocket()));
  TRY(OpenHelperSockets(false, fds));
  if (with_ipv6) TRY(OpenHelperSockets(true, fds));
  return Answer(fds);
}

Status OpenSockets(int network_namespace) {
  const Fd owner(ioctl(network_namespace, NS_GET_USERNS));
  if (!owner || setns(owner.get(), CLONE_NEWUSER) != 0 ||
      setns(network_namespace, CLONE_NEWNET) != 0) {
    return FailErrno("cannot enter the sandbox's network namespace");
  }
  std::vector<Fd> fds(kSocketsAtOnce);
  for (Fd& fd : fds) {
    fd.Reset(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
    if (!fd) return FailErrno("cannot open a socket");
  }
  return Answer(fds);
}

Status Run(std::string_view step) {
  if (step == "create") return Create();
  if (step == "sockets") return OpenSockets(kControlFd + 1);
  return Fail(Fault::kBadInput, "no such step");
}

}  // namespace
}  // namespace blastcell::network::setup

int main(int argc, char** argv) {
  using namespace blastcell;
  const Status done = network::setup::Run(argc == 2 ? argv[1] : "");
  if (!done) (void)SendPacket(network::kControlFd, done.error().message);
  return done ? 0 : 1;
}

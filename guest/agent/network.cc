#include <arpa/inet.h>
#include <net/if.h>
#include <net/route.h>
#include <netinet/ether.h>
#include <sys/ioctl.h>
#include <sys/socket.h>

#include <cstring>

#include "base/files.h"
#include "guest/agent/boot.h"
#include "protocol/addresses.h"

namespace blastcell::guest {
namespace {

constexpr char kDevice[] = "eth0";

template <typename Request>
Status Apply(int family, unsigned long code, Request& request) {
  const Fd control(socket(family, SOCK_DGRAM | SOCK_CLOEXEC, 0));
  if (ioctl(control.get(), code, &request) != 0) return FailErrno("cannot configure the network");
  return {};
}

sockaddr SocketAddress(const char* text) {
  const sockaddr_in address{AF_INET, 0, {inet_addr(text)}};
  sockaddr generic{};
  std::memcpy(&generic, &address, sizeof address);
  return generic;
}

Status BringUp(std::string_view device) {
  ifreq request{};
  device.copy(request.ifr_name, IFNAMSIZ - 1);
  TRY(Apply(AF_INET, SIOCGIFFLAGS, request));
  request.ifr_flags |= IFF_UP;
  return Apply(AF_INET, SIOCSIFFLAGS, request);
}

Status ConfigureIpv4() {
  ifreq request{};
  std::memcpy(request.ifr_name, kDevice, sizeof kDevice);
  request.ifr_addr = SocketAddress(network::kGuestAddress);
  TRY(Apply(AF_INET, SIOCSIFADDR, request));
  request.ifr_netmask = SocketAddress("255.255.255.0");
  TRY(Apply(AF_INET, SIOCSIFNETMASK, request));
  rtentry route{.rt_dst = SocketAddress("0.0.0.0"),
                .rt_gateway = SocketAddress(network::kGatewayAddress),
                .rt_genmask = SocketAddress("0.0.0.0"),
                .rt_flags = RTF_UP | RTF_GATEWAY};
  return Apply(AF_INET, SIOCADDRT, route);
}

Status ConfigureIpv6(int index) {
  struct {  // The kernel's in6_ifreq, whose header clashes with the C library's.
    in6_addr address;
    uint32_t prefix;
    int index;
  } request{.prefix = 64, .index = index};
  inet_pton(AF_INET6, network::kGuestAddress6, &request.address);
  TRY(Apply(AF_INET6, SIOCSIFADDR, request));
  in6_rtmsg route{.rtmsg_flags = RTF_UP | RTF_GATEWAY, .rtmsg_ifindex = index};
  inet_pton(AF_INET6, network::kGatewayAddress6, &route.rtmsg_gateway);
  return Apply(AF_INET6, SIOCADDRT, route);
}

}  // namespace

Status SetMac(const std::string& text) {
  ifreq request{};
  std::memcpy(request.ifr_name, kDevice, sizeof kDevice);
  request.ifr_hwaddr.sa_family = ARPHRD_ETHER;
  if (ether_aton_r(text.c_str(), reinterpret_cast<ether_addr*>(request.ifr_hwaddr.sa_data)) ==
      nullptr) {
    return Fail(Fault::kBadInput, "that is no hardware address");
  }
  return Apply(AF_INET, SIOCSIFHWADDR, request);
}

Status ConfigureNetwork() {
  TRY(BringUp("lo"));
  const auto index = static_cast<int>(if_nametoindex(kDevice));
  if (index == 0)
    return Fail(Fault::kLab, "there is no ", kDevice, "; does the kernel have virtio?");
  const Path ipv6 = Path("/proc/sys/net/ipv6/conf") / kDevice;
  const bool has_ipv6 = Exists(ipv6);
  if (has_ipv6) {
    // The guest is alone on its wire, and chatter would only clutter every capture.
    for (const char* setting : {"accept_dad", "accept_ra", "router_solicitations"}) {
      TRY(WriteFile(ipv6 / setting, "0"));
    }
  }
  (void)WriteFile("/proc/sys/net/ipv4/ping_group_range", "0 2147483647");  // As Debian sets it.
  TRY(BringUp(kDevice));
  TRY(ConfigureIpv4());
  return has_ipv6 ? ConfigureIpv6(index) : Status();
}

}  // namespace blastcell::guest

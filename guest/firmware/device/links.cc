#include "guest/firmware/device/links.h"

#include <arpa/inet.h>
#include <net/if.h>
#include <net/route.h>
#include <netinet/ether.h>
#include <sys/ioctl.h>
// These clash with the C library's headers unless they come later.
#include <linux/if_vlan.h>
#include <linux/rtnetlink.h>
#include <linux/sockios.h>
#include <linux/veth.h>

#include <cstring>

#include "base/text.h"
#include "guest/firmware/device/inside.h"

namespace blastcell::device {
namespace {

ifreq RequestFor(const std::string& name) {
  ifreq request{};
  name.copy(request.ifr_name, IFNAMSIZ - 1);
  return request;
}

sockaddr SocketAddress(const std::string& text) {
  const sockaddr_in address{AF_INET, 0, {inet_addr(text.c_str())}};
  sockaddr generic{};
  std::memcpy(&generic, &address, sizeof address);
  return generic;
}

Status Control(const Fd& socket, unsigned long code, void* request, const std::string& what) {
  if (ioctl(socket.get(), code, request) != 0) return FailErrno("cannot configure ", what);
  return {};
}

std::string Attribute(uint16_t type, std::string_view value) {
  const rtattr head = {static_cast<uint16_t>(RTA_LENGTH(value.size())), type};
  std::string bytes = Cat(BytesOf(head), value);
  bytes.resize(RTA_ALIGN(bytes.size()));
  return bytes;
}

}  // namespace

Expected<Links> Links::Outside() {
  Fd control(::socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0));
  if (!control) return FailErrno("cannot open a socket");
  return Links(std::move(control));
}

Expected<Links> Links::Inside() { return Links(TRY(SocketInside(AF_INET, SOCK_DGRAM, 0))); }

unsigned Links::IndexOf(const std::string& name) const {
  ifreq request = RequestFor(name);
  return Control(socket_, SIOCGIFINDEX, &request, name) ? request.ifr_ifindex : 0;
}

std::string Links::NameOf(unsigned index) const {
  ifreq request{};
  request.ifr_ifindex = static_cast<int>(index);
  return Control(socket_, SIOCGIFNAME, &request, "") ? request.ifr_name : "";
}

std::string Links::AddressOf(const std::string& name, bool mask) const {
  ifreq request = RequestFor(name);
  if (!Control(socket_, mask ? SIOCGIFNETMASK : SIOCGIFADDR, &request, name)) return "";
  sockaddr_in address{};
  std::memcpy(&address, &request.ifr_addr, sizeof address);
  return inet_ntoa(address.sin_addr);
}

std::vector<Interface> Links::Configured() const {
  ifreq all[64];
  ifconf list = {.ifc_len = sizeof all, .ifc_ifcu = {.ifcu_req = all}};
  if (!Control(socket_, SIOCGIFCONF, &list, "")) return {};
  std::vector<Interface> found;
  for (ifreq& request : std::span(all, list.ifc_len / sizeof(ifreq))) {
    const std::string name = request.ifr_name;
    if (Control(socket_, SIOCGIFFLAGS, &request, name) &&
        (request.ifr_flags & (IFF_UP | IFF_LOOPBACK)) == IFF_UP) {
      found.push_back({name, IndexOf(name), AddressOf(name), AddressOf(name, true)});
    }
  }
  return found;
}

Status Links::SetUp(const std::string& name, bool up) const {
  ifreq request = RequestFor(name);
  TRY(Control(socket_, SIOCGIFFLAGS, &request, name));
  request.ifr_flags = static_cast<short>((request.ifr_flags & ~IFF_UP) | (up ? IFF_UP : 0));
  return Control(socket_, SIOCSIFFLAGS, &request, name);
}

Status Links::SetAddress(const std::string& name, const std::string& address,
                         const std::string& mask) const {
  ifreq request = RequestFor(name);
  request.ifr_addr = SocketAddress(address);
  TRY(Control(socket_, SIOCSIFADDR, &request, name));
  request.ifr_netmask = SocketAddress(mask);
  if (!mask.empty()) TRY(Control(socket_, SIOCSIFNETMASK, &request, name));
  return SetUp(name);
}

Status Links::AddFallbackRoute(const std::string& gateway) const {
  rtentry route{.rt_dst = SocketAddress("0.0.0.0"),
                .rt_gateway = SocketAddress(gateway),
                .rt_genmask = SocketAddress("0.0.0.0"),
                .rt_flags = RTF_UP | RTF_GATEWAY,
                .rt_metric = 1000};
  return Control(socket_, SIOCADDRT, &route, "a route");
}

Status Links::AddBridge(const std::string& name) const {
  return Control(socket_, SIOCBRADDBR, RequestFor(name).ifr_name, name);
}

Status Links::AddToBridge(const std::string& bridge, const std::string& port) const {
  ifreq request = RequestFor(bridge);
  request.ifr_ifindex = static_cast<int>(IndexOf(port));
  TRY(Control(socket_, SIOCBRADDIF, &request, bridge));
  return SetUp(port);
}

Expected<std::pair<std::string, int>> Links::VlanOf(const std::string& name) const {
  vlan_ioctl_args request{.cmd = GET_VLAN_VID_CMD};
  name.copy(request.device1, IFNAMSIZ - 1);
  TRY(Control(socket_, SIOCGIFVLAN, &request, name));
  const int tag = request.u.VID;
  request.cmd = GET_VLAN_REALDEV_NAME_CMD;
  TRY(Control(socket_, SIOCGIFVLAN, &request, name));
  return std::pair<std::string, int>(request.u.device2, tag);
}

std::string Links::AddVlan(const std::string& real, int tag) const {
  vlan_ioctl_args request{.cmd = ADD_VLAN_CMD};
  real.copy(request.device1, IFNAMSIZ - 1);
  request.u.VID = tag;
  (void)Control(socket_, SIOCSIFVLAN, &request, real);
  return Cat(real, ".", tag);
}

Status AddCable(const std::string& ours, const std::string& theirs, int index,
                const std::string& mac) {
  const auto init =
      static_cast<uint32_t>(ParseInteger(InitFolder().filename().native()).value_or(0));
  std::string peer = Cat(BytesOf(ifinfomsg{.ifi_index = index}), Attribute(IFLA_IFNAME, theirs),
                         Attribute(IFLA_NET_NS_PID, BytesOf(init)));
  if (!mac.empty()) peer += Attribute(IFLA_ADDRESS, BytesOf(*ether_aton(mac.c_str())));
  const std::string kind = Attribute(IFLA_INFO_KIND, "veth") +
                           Attribute(IFLA_INFO_DATA, Attribute(VETH_INFO_PEER, peer));
  // The kernel heeds the peer's index only if this end has one too.
  const std::string body =
      Cat(BytesOf(ifinfomsg{.ifi_index = index, .ifi_flags = IFF_UP, .ifi_change = IFF_UP}),
          Attribute(IFLA_IFNAME, ours), Attribute(IFLA_LINKINFO, kind));
  const nlmsghdr head = {static_cast<uint32_t>(NLMSG_LENGTH(body.size())), RTM_NEWLINK,
                         NLM_F_REQUEST | NLM_F_ACK | NLM_F_CREATE};
  const Fd netlink(socket(AF_NETLINK, SOCK_RAW | SOCK_CLOEXEC, NETLINK_ROUTE));
  TRY(WriteAll(netlink.get(), Cat(BytesOf(head), body)));
  struct {
    nlmsghdr head;
    nlmsgerr result;
  } reply{};
  TRY(ReadSome(netlink.get(), WritableBytes(reply)));
  if (reply.result.error != 0) return FailWithCode(-reply.result.error, "cannot add " + theirs);
  return {};
}

}  // namespace blastcell::device

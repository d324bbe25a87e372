#include "guest/firmware/device/wiring.h"

#include <arpa/inet.h>
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/if_ether.h>
#include <linux/if_packet.h>
#include <poll.h>
#include <unistd.h>

#include "base/files.h"
#include "guest/firmware/device/links.h"
#include "protocol/addresses.h"

namespace blastcell::device {
namespace {

constexpr int kPorts = 4;
constexpr int kFirstIndex = 100;  // Names may change, but an index stays.
constexpr char kUplink[] = "uplink";
constexpr char kWan[] = "wan";
constexpr char kNeighbour[] = "10.0.2.7";
constexpr char kMask[] = "255.255.255.0";

// Our interface that shares a network with the device's interface `name`.
Expected<std::string> OurEnd(const Links& outside, const Links& inside, const std::string& name) {
  const unsigned index = inside.IndexOf(name);
  std::string port = Cat("port", index - kFirstIndex);
  if (outside.IndexOf(port) != 0) return port;
  if (const auto vlan = inside.VlanOf(name)) {
    const std::string real = TRY(OurEnd(outside, inside, vlan->first));
    return outside.AddVlan(real, vlan->second);
  }
  const std::string cable = Cat("lab", index);
  if (outside.IndexOf(cable) == 0) {
    TRY(AddCable(cable, cable));
    TRY(inside.AddToBridge(name, cable));
  }
  return cable;
}

// Receives the UDP packets to port 67 that pass any interface of the device.
Expected<Fd> DhcpTap() {
  sock_filter code[] = {
      BPF_STMT(BPF_LD | BPF_B | BPF_ABS, 9),  BPF_JUMP(BPF_JMP | BPF_JEQ, IPPROTO_UDP, 0, 3),
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 20), BPF_JUMP(BPF_JMP | BPF_JEQ, 68 << 16 | 67, 0, 1),
      BPF_STMT(BPF_RET | BPF_K, 1),           BPF_STMT(BPF_RET | BPF_K, 0)};
  const sock_fprog filter = {std::size(code), code};
  Fd tap = TRY(SocketInside(AF_PACKET, SOCK_DGRAM, 0));
  const sockaddr_ll all = {.sll_family = AF_PACKET, .sll_protocol = htons(ETH_P_ALL)};
  if (setsockopt(tap.get(), SOL_SOCKET, SO_ATTACH_FILTER, &filter, sizeof filter) != 0 ||
      bind(tap.get(), reinterpret_cast<const sockaddr*>(&all), sizeof all) != 0) {
    return FailErrno("cannot watch for DHCP");
  }
  return tap;
}

// Boot scripts make these files anew, empty until a lease arrives.
void SupplyResolver() {
  for (const char* path : {"/etc/resolv.conf", "/tmp/resolv.conf", "/tmp/resolv.conf.auto",
                           "/tmp/resolv.conf.d/resolv.conf.auto", "/var/resolv.conf"}) {
    const auto file = OpenInside(path, O_RDWR | O_APPEND | O_NONBLOCK);
    if (!file) continue;
    const auto text = ReadToEnd(file->get(), 4096, After(1s));
    if (text && text->find("nameserver") == std::string::npos) {
      (void)WriteAll(file->get(), Cat("\nnameserver ", network::kGatewayAddress, "\n"));
    }
  }
}

// A new namespace has a table only once it is asked for, and some firewalls silently skip those
// that /proc does not list.
void WakeFirewallTables() {
  constexpr int kGetInfo = 64;  // IPT_SO_GET_INFO and IP6T_SO_GET_INFO.
  for (const int family : {AF_INET, AF_INET6}) {
    const auto socket = SocketInside(family, SOCK_DGRAM, 0);
    if (!socket) continue;
    for (const std::string_view table : {"filter", "nat", "mangle", "raw"}) {
      char info[84] = "";  // An ipt_getinfo, which starts with the name.
      table.copy(info, table.size());
      socklen_t size = sizeof info;
      getsockopt(socket->get(), family == AF_INET ? SOL_IP : SOL_IPV6, kGetInfo, info, &size);
    }
  }
}

}  // namespace

Status Wire(const std::vector<std::string>& more_interfaces) {
  WakeFirewallTables();
  const Links outside = TRY(Links::Outside());
  const Links inside = TRY(Links::Inside());
  // Whatever reaches the wire should be the device's.
  (void)WriteFile("/proc/sys/net/ipv6/conf/all/disable_ipv6", "1");
  if (outside.IndexOf(kWan) == 0) {
    TRY(outside.SetAddress("eth0", "0.0.0.0", ""));
    TRY(outside.AddBridge(kWan));
    TRY(outside.AddToBridge(kWan, "eth0"));
    TRY(outside.SetAddress(kWan, kNeighbour, kMask));
  }
  // After a reboot, the kernel takes a moment to remove the old cables.
  for (const Deadline limit = After(10s); outside.IndexOf(kUplink) != 0 && Now() < limit;) {
    usleep(100000);
  }
  TRY(AddCable(kUplink, kUplink));
  TRY(outside.AddToBridge(kWan, kUplink));
  TRY(inside.SetAddress(kUplink, network::kGuestAddress, kMask));
  TRY(inside.AddFallbackRoute(network::kGatewayAddress));
  for (int port = 0; port < kPorts; ++port) {
    TRY(AddCable(Cat("port", port), Cat("eth", port), kFirstIndex + port, Cat(kMacPrefix, port)));
  }
  for (int port = kPorts; const std::string& name : more_interfaces) {
    if (inside.IndexOf(name) == 0) TRY(AddCable(Cat("port", port), name, kFirstIndex + port));
    ++port;
  }
  return {};
}

Status TendWan(const Notes& notes) {
  const Links outside = TRY(Links::Outside());
  const Links inside = TRY(Links::Inside());
  const Fd tap = TRY(DhcpTap());
  while (Alive()) {
    SupplyResolver();
    if (!Await(tap.get(), POLLIN, After(1s))) continue;
    sockaddr_ll from{};
    socklen_t size = sizeof from;
    char byte = 0;
    recvfrom(tap.get(), &byte, 1, 0, reinterpret_cast<sockaddr*>(&from), &size);
    const std::string name = inside.NameOf(from.sll_ifindex);
    if (from.sll_pkttype != PACKET_OUTGOING || name == kUplink) continue;
    const std::string ours = TRY(OurEnd(outside, inside, name));
    TRY(inside.SetAddress(kUplink, "0.0.0.0", ""));
    TRY(inside.SetUp(kUplink, false));
    TRY(outside.AddToBridge(kWan, ours));
    notes.Add("wan", name + " asked for a lease, so it took the uplink's place");
    break;
  }
  return {};
}

Status Configure(const Interface& lan) {
  const Links inside = TRY(Links::Inside());
  TRY(inside.SetUp("lo"));
  return inside.SetAddress(lan.name, lan.address, lan.mask);
}

Status Attach(const Interface& lan) {
  const Links outside = TRY(Links::Outside());
  const Links inside = TRY(Links::Inside());
  const std::string ours = TRY(OurEnd(outside, inside, lan.name.substr(0, lan.name.find(':'))));
  // The second address of its network, or the first if that is the device's.
  const uint32_t theirs = ntohl(inet_addr(lan.address.c_str()));
  const uint32_t second = (theirs & ntohl(inet_addr(lan.mask.c_str()))) + 2;
  const std::string address = inet_ntoa({htonl(second == theirs ? second - 1 : second)});
  // An interface that the device has since given up must not keep the route.
  for (unsigned index = 1; index < 2 * kFirstIndex; ++index) {
    const std::string other = outside.NameOf(index);
    if (other != ours && outside.AddressOf(other) == address) {
      TRY(outside.SetAddress(other, "0.0.0.0", ""));
    }
  }
  return outside.SetAddress(ours, address, lan.mask);
}

}  // namespace blastcell::device

#include <linux/filter.h>
#include <linux/if_ether.h>
#include <linux/if_packet.h>
#include <net/if.h>
#include <netinet/in.h>
#include <netinet/tcp.h>

#include "engine/network/address.h"
#include "engine/network/internet.h"
#include "engine/network/protocol.h"
#include "engine/network/setup/setup.h"

namespace blastcell::network::setup {
namespace {

template <typename T>
Status Set(const Fd& socket, int level, int option, const T& value) {
  if (setsockopt(socket.get(), level, option, &value, sizeof value) == 0) return {};
  return FailErrno("cannot set the socket option ", level, "/", option);
}

// A socket that may speak for any address.
Expected<Fd> OpenTransparent(bool v6, int type, int protocol) {
  Fd result(socket(v6 ? AF_INET6 : AF_INET, type | SOCK_CLOEXEC | SOCK_NONBLOCK, protocol));
  if (!result) return FailErrno("cannot open a socket for the fake internet");
  TRY(Set(result, v6 ? SOL_IPV6 : SOL_IP, v6 ? IPV6_TRANSPARENT : IP_TRANSPARENT, 1));
  return result;
}

Status Filter(const Fd& socket, std::vector<sock_filter> code) {
  return Set(socket, SOL_SOCKET, SO_ATTACH_FILTER,
             sock_fprog{static_cast<uint16_t>(code.size()), code.data()});
}

Status Deafen(const Fd& socket) { return Filter(socket, {BPF_STMT(BPF_RET | BPF_K, 0)}); }

// An IPv4 raw socket sees the IP header, and an IPv6 one does not.
Status HearOnlyFirstPackets(const Fd& raw, bool v6) {
  const sock_filter skip_header = BPF_STMT(BPF_LDX | BPF_B | BPF_MSH, 0);
  const sock_filter skip_nothing = BPF_STMT(BPF_LDX | BPF_IMM, 0);
  return Filter(raw, {v6 ? skip_nothing : skip_header,
                      BPF_STMT(BPF_LD | BPF_B | BPF_IND, offsetof(tcphdr, th_flags)),
                      BPF_STMT(BPF_ALU | BPF_AND | BPF_K, TH_SYN | TH_ACK),
                      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, TH_SYN, 0, 1),
                      BPF_STMT(BPF_RET | BPF_K, UINT32_MAX), BPF_STMT(BPF_RET | BPF_K, 0)});
}

Expected<Fd> OpenListener(bool v6, uint16_t port) {
  Fd listener = TRY(OpenTransparent(v6, SOCK_STREAM, 0));
  if (v6) TRY(Set(listener, SOL_IPV6, IPV6_V6ONLY, 1));
  TRY(Set(listener, SOL_TCP, TCP_NODELAY, 1));
  // Small windows bound the kernel's memory, and keep bursts within the capture's buffer.
  TRY(Set(listener, SOL_SOCKET, SO_SNDBUF, 64 << 10));
  TRY(Set(listener, SOL_SOCKET, SO_RCVBUF, 64 << 10));
  SocketAddress any = Endpoint{{.v6 = v6}, port}.ToSocket();
  if (bind(listener.get(), any.get(), any.size) != 0 || listen(listener.get(), 1024) != 0) {
    return FailErrno("cannot listen for the guest");
  }
  return listener;
}

// Raw sockets see a protocol's packets to every port, and can answer from every port.
Expected<Fd> OpenRaw(bool v6, int protocol, bool on_tap = true) {
  Fd raw = TRY(OpenTransparent(v6, SOCK_RAW, protocol));
  if (on_tap) TRY(Set(raw, SOL_SOCKET, SO_BINDTODEVICE, kTapName));
  TRY(Set(raw, SOL_SOCKET, SO_MARK, kHelperMark));
  TRY(Set(raw, SOL_SOCKET, SO_BROADCAST, 1));
  TRY(Set(raw, SOL_SOCKET, SO_RCVBUF, 1 << 20));
  if (v6) TRY(Set(raw, SOL_IPV6, IPV6_RECVPKTINFO, 1));
  return raw;
}

}  // namespace

Expected<Fd> OpenCaptureSocket() {
  Fd capture(socket(AF_PACKET, SOCK_RAW | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
  if (!capture) return FailErrno("cannot open a packet socket");
  TRY(Set(capture, SOL_SOCKET, SO_TIMESTAMP, 1));
  const sockaddr_ll tap{.sll_family = AF_PACKET,
                        .sll_protocol = htons(ETH_P_ALL),
                        .sll_ifindex = static_cast<int>(if_nametoindex(kTapName))};
  if (bind(capture.get(), reinterpret_cast<const sockaddr*>(&tap), sizeof tap) != 0) {
    return FailErrno("cannot capture on ", kTapName);
  }
  return capture;
}

Status OpenHelperSockets(bool v6, std::vector<Fd>& sockets) {
  Fd made[kSocketRoles];
  made[kListener] = TRY(OpenListener(v6, kListenerPort));
  made[kRawTcp] = TRY(OpenRaw(v6, IPPROTO_TCP));
  made[kRawUdp] = TRY(OpenRaw(v6, IPPROTO_UDP));
  made[kRawIcmp] = TRY(v6 ? OpenRaw(v6, IPPROTO_ICMPV6) : OpenRaw(v6, IPPROTO_ICMP));
  made[kRawLocal] = TRY(OpenRaw(v6, IPPROTO_TCP, false));
  made[kGate] = TRY(OpenListener(v6, kGatePort));
  TRY(HearOnlyFirstPackets(made[kRawTcp], v6));
  TRY(Deafen(made[kRawLocal]));
  TRY(Deafen(made[kGate]));
  for (Fd& socket : made) sockets.push_back(std::move(socket));
  return {};
}

}  // namespace blastcell::network::setup

#include "server/http/peer_account.h"

#include <linux/inet_diag.h>
#include <linux/netlink.h>
#include <linux/sock_diag.h>
#include <netinet/in.h>
#include <sys/socket.h>

#include <cstring>

#include "base/fd.h"

namespace blastcell::http {
namespace {

union SocketAddress {
  sockaddr any;
  sockaddr_in v4;
  sockaddr_in6 v6;
};

void CopyEnd(const SocketAddress& end, __be16& port, __be32 (&address)[4]) {
  if (end.any.sa_family == AF_INET) {
    port = end.v4.sin_port;
    address[0] = end.v4.sin_addr.s_addr;
  } else {
    port = end.v6.sin6_port;
    std::memcpy(address, &end.v6.sin6_addr, sizeof address);
  }
}

// Asks for the socket that goes from `theirs` to `ours`: see sock_diag(7).
std::optional<uid_t> TcpOwner(const SocketAddress& theirs, const SocketAddress& ours) {
  struct {
    nlmsghdr header;
    inet_diag_req_v2 body;
  } request{};
  request.header = {
      .nlmsg_len = sizeof request, .nlmsg_type = SOCK_DIAG_BY_FAMILY, .nlmsg_flags = NLM_F_REQUEST};
  request.body.sdiag_family = ours.any.sa_family;
  request.body.sdiag_protocol = IPPROTO_TCP;
  inet_diag_sockid& id = request.body.id;
  id.idiag_cookie[0] = id.idiag_cookie[1] = INET_DIAG_NOCOOKIE;
  CopyEnd(theirs, id.idiag_sport, id.idiag_src);
  CopyEnd(ours, id.idiag_dport, id.idiag_dst);

  struct {
    nlmsghdr header;
    inet_diag_msg body;
  } reply{};
  const Fd kernel(socket(AF_NETLINK, SOCK_DGRAM | SOCK_CLOEXEC, NETLINK_SOCK_DIAG));
  if (!kernel || send(kernel.get(), &request, sizeof request, 0) < 0 ||
      recv(kernel.get(), &reply, sizeof reply, MSG_DONTWAIT) != sizeof reply ||
      reply.header.nlmsg_type != SOCK_DIAG_BY_FAMILY) {
    return {};
  }
  // A closed socket has no inode, and reads as root's. If there is none at all, the kernel offers a
  // listener on the same port, which has no far port.
  if (reply.body.idiag_inode == 0 || reply.body.id.idiag_dport != id.idiag_dport) return {};
  return reply.body.idiag_uid;
}

}  // namespace

std::optional<uid_t> PeerAccount(int socket) {
  SocketAddress ours{};
  SocketAddress theirs{};
  socklen_t size = sizeof ours;
  if (getsockname(socket, &ours.any, &size) != 0) return {};
  if (ours.any.sa_family == AF_UNIX) {
    ucred peer{};
    size = sizeof peer;
    if (getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &peer, &size) != 0) return {};
    return peer.uid;
  }
  size = sizeof theirs;
  if (getpeername(socket, &theirs.any, &size) != 0) return {};
  return TcpOwner(theirs, ours);
}

}  // namespace blastcell::http

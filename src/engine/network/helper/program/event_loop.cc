#include "engine/network/helper/program/event_loop.h"

#include <linux/filter.h>
#include <linux/sock_diag.h>
#include <netinet/in.h>
#include <poll.h>
#include <sys/eventfd.h>

#include <algorithm>
#include <cstring>
#include <thread>

namespace blastcell::network::helper {
namespace {

// A guest that keeps a connection busy cannot hold up a report for longer.
constexpr auto kSettlingTime = 2s;

int SocketFor(int role, bool v6) { return kControlFd + 1 + (v6 ? kSocketRoles : 0) + role; }

struct alignas(cmsghdr) Control {
  char bytes[CMSG_SPACE(sizeof(in6_pktinfo))] = {};
};

std::optional<RawPacket> ReceiveRaw(SocketRole role, bool v6) {
  char buffer[65536];
  SocketAddress from;
  Control control;
  iovec part{buffer, sizeof buffer};
  msghdr message{from.get(), from.size, &part, 1, control.bytes, sizeof control.bytes, 0};
  const ssize_t size = recvmsg(SocketFor(role, v6), &message, MSG_DONTWAIT);
  if (size <= 0) return std::nullopt;
  std::string_view bytes(buffer, size);
  RawPacket packet{role, Endpoint::From(from.get()).address};
  if (v6) {
    const cmsghdr* info = CMSG_FIRSTHDR(&message);
    if (info == nullptr) return std::nullopt;
    packet.to = Address::FromBytes({reinterpret_cast<const char*>(CMSG_DATA(info)), 16});
  } else {  // The header comes along, and the kernel has checked its length.
    packet.to = Address::FromBytes(bytes.substr(16, 4));
    bytes.remove_prefix((bytes[0] & 15) * 4);
  }
  packet.bytes = bytes;
  return packet;
}

void SendRaw(RawPacket packet) {
  const bool v6 = packet.to.v6;
  SocketAddress to = Endpoint{packet.to}.ToSocket();
  Control control;
  const size_t size = v6 ? sizeof(in6_pktinfo) : sizeof(in_pktinfo);
  iovec part{packet.bytes.data(), packet.bytes.size()};
  const msghdr message{to.get(), to.size, &part, 1, control.bytes, CMSG_SPACE(size), 0};
  cmsghdr* info = CMSG_FIRSTHDR(&message);
  info->cmsg_len = CMSG_LEN(size);
  info->cmsg_level = v6 ? SOL_IPV6 : SOL_IP;
  info->cmsg_type = v6 ? IPV6_PKTINFO : IP_PKTINFO;
  std::memcpy(CMSG_DATA(info) +
                  (v6 ? offsetof(in6_pktinfo, ipi6_addr) : offsetof(in_pktinfo, ipi_spec_dst)),
              packet.from.raw().data(), packet.from.raw().size());
  sendmsg(SocketFor(packet.role, v6), &message, MSG_DONTWAIT);
}

// Lets connections go straight to the listener. First packets that are waiting are still passed on.
void RemoveGate(bool v6) {
  shutdown(SocketFor(kGate, v6), SHUT_RDWR);
  sock_filter nothing = BPF_STMT(BPF_RET | BPF_K, 0);
  const sock_fprog filter{1, &nothing};
  setsockopt(SocketFor(kRawTcp, v6), SOL_SOCKET, SO_ATTACH_FILTER, &filter, sizeof filter);
}

}  // namespace

EventLoop::EventLoop(Server& server, const Order& start, Script script, int families, Fd wake)
    : families_(families),
      wake_(std::move(wake)),
      world_(server, start, std::move(script)),
      tls_(server),
      packets_(world_) {
  for (int family = 0; family < families && !world_.RefusesAnything(); ++family)
    RemoveGate(family == 1);
}

void EventLoop::Run() {
  const int count = families_ * kSocketRoles;
  std::vector<pollfd> fds(count + 1, {wake_.get(), POLLIN, 0});
  for (int n = 0; n < count; ++n)
    fds[n].fd = n % kSocketRoles < kRawLocal ? SocketFor(n, false) : -1;
  for (bool settling = false;;) {
    const int ready = poll(fds.data(), fds.size(), settling ? 1 : -1);
    for (int n = 0; n < count; ++n) {
      if (fds[n].revents == 0) continue;
      const auto role = static_cast<SocketRole>(n % kSocketRoles);
      role == kListener ? Accept(fds[n].fd) : AnswerPacket(role, n >= kSocketRoles);
    }
    eventfd_t ignored = 0;
    const bool woken = fds[count].revents != 0 && eventfd_read(wake_.get(), &ignored) == 0;
    if (woken || settling) settling = !Settle(ready >= 0 && poll(fds.data(), count, 0) == 0);
  }
}

void EventLoop::AnswerPacket(SocketRole role, bool v6) {
  const auto packet = ReceiveRaw(role, v6);
  if (auto answer = packet ? packets_.Answer(*packet) : std::nullopt) SendRaw(std::move(*answer));
}

void EventLoop::Accept(int listener) {
  SocketAddress from;
  SocketAddress to;
  Fd socket(accept4(listener, from.get(), &from.size, SOCK_CLOEXEC));
  if (!socket || getsockname(socket.get(), to.get(), &to.size) != 0) return;
  const Endpoint guest = Endpoint::From(from.get());
  const Endpoint target = Endpoint::From(to.get());

  const std::lock_guard lock(mutex_);
  const auto transport = open_.emplace(open_.end(), std::move(socket));
  const auto serve = [this, guest, target, transport] {
    try {
      Serve(facilities_, guest, target, *transport);
    } catch (const std::exception&) {
      world_.server().TellOnce(Cut::kFailure);
    }
    std::list<SocketTransport> closing;  // Closed outside the lock.
    const std::lock_guard ending(mutex_);
    closing.splice(closing.end(), open_, transport);
  };
  try {
    if (open_.size() <= kMaxConversations) return std::thread(serve).detach();
    world_.server().TellOnce(Cut::kConversations);
  } catch (const std::system_error&) {
    world_.server().TellOnce(Cut::kFailure);
  }
  Flow(world_, guest, target)
      .Record(model::Transport::kTcp,
              {Plan::Action::kRefuse, "", "too many connections were open"});
  transport->ResetOnClose();
  open_.erase(transport);
}

void EventLoop::RequestSettling(uint64_t ticket) {
  const std::lock_guard lock(mutex_);
  requests_.push_back({ticket, After(kSettlingTime)});
  eventfd_write(wake_.get(), 1);
}

bool EventLoop::Settle(bool quiet) {
  const std::lock_guard lock(mutex_);
  const bool settled = quiet && std::ranges::all_of(open_, &SocketTransport::Settled);
  std::erase_if(requests_, [&](const Request& request) {
    if (!settled && Now() < request.deadline) return false;
    CheckForLosses();
    world_.server().Tell({.type = Notice::Type::kDone, .ticket = request.ticket});
    return true;
  });
  return requests_.empty();
}

void EventLoop::CheckForLosses() {
  for (int family = 0; family < families_; ++family) {
    uint32_t counts[SK_MEMINFO_VARS] = {};
    socklen_t size = sizeof counts;
    getsockopt(SocketFor(kRawUdp, family == 1), SOL_SOCKET, SO_MEMINFO, counts, &size);
    if (counts[SK_MEMINFO_DROPS] > 0) world_.server().TellOnce(Cut::kPackets);
  }
}

}  // namespace blastcell::network::helper

#include "engine/network/egress_proxy.h"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>

#include <algorithm>
#include "base/guarded.h"
#include "base/log.h"

namespace blastcell::network {
namespace {

constexpr auto kConnectTime = 10s;  // For each address.
constexpr size_t kMaxAddresses = 8;

thread_local bool on_own_thread = false;

// One direction of a relay.
struct Flow {
  int from, to;
  std::string pending{};
  bool open = true;

  // Moves what can be moved without waiting. False if the connection broke.
  bool Step() {
    if (open && pending.empty()) {
      char chunk[32 << 10];
      const ssize_t count = recv(from, chunk, sizeof chunk, MSG_DONTWAIT);
      if (count < 0) return errno == EAGAIN || errno == EINTR;
      pending.assign(chunk, count);
      open = count > 0;
      if (!open) shutdown(to, SHUT_WR);
    }
    if (pending.empty()) return true;
    const ssize_t sent = send(to, pending.data(), pending.size(), MSG_DONTWAIT | MSG_NOSIGNAL);
    if (sent > 0) pending.erase(0, sent);
    return sent >= 0 || errno == EAGAIN || errno == EINTR;
  }
};

short EventsFor(const Flow& reading, const Flow& writing) {
  return (reading.open && reading.pending.empty() ? POLLIN : 0) |
         (writing.pending.empty() ? 0 : POLLOUT);
}

void Copy(int inner, int outer) {
  Flow out{inner, outer};
  Flow in{outer, inner};
  while (out.Step() && in.Step() && (out.open || in.open)) {
    pollfd fds[] = {{inner, EventsFor(out, in), 0}, {outer, EventsFor(in, out), 0}};
    if (fds[1].events == 0) fds[1].fd = -1;
    poll(fds, 2, -1);
    if ((fds[0].revents & POLLHUP) == 0) continue;
    // The inner side is gone. What it had sent still goes out, unless the outer side stalls.
    while (out.open && Await(outer, POLLOUT, After(1s)) && out.Step()) {
    }
    return;
  }
}

}  // namespace

Status ConnectTo(int socket, const Endpoint& to, Deadline deadline, int cancel) {
  SocketAddress address = to.ToSocket();
  int error = connect(socket, address.get(), address.size) == 0 ? 0 : errno;
  if (error == EINPROGRESS) {
    pollfd fds[] = {{socket, POLLOUT, 0}, {cancel, 0, 0}};
    const int64_t wait = std::chrono::ceil<Millis>(deadline - Now()).count();
    TEMP_FAILURE_RETRY(poll(fds, 2, std::clamp<int64_t>(wait, 0, 1 << 30)));
    socklen_t size = sizeof error;
    error = ETIMEDOUT;
    if (fds[0].revents != 0) getsockopt(socket, SOL_SOCKET, SO_ERROR, &error, &size);
  }
  if (error != 0) return FailWithCode(error, Cat("cannot connect to port ", to.port));
  const int on = 1;
  setsockopt(socket, SOL_TCP, TCP_NODELAY, &on, sizeof on);
  return {};
}

EgressProxy::~EgressProxy() {
  for (Tunnel& tunnel : tunnels_) shutdown(tunnel.inner.get(), SHUT_RDWR);
}

bool EgressProxy::OnOwnThread() { return on_own_thread; }

void EgressProxy::Open(const std::string& host, uint16_t port, const Reply& reply) {
  if (const Status begun = Begin(host, port, reply); !begun)
    reply({.reason = begun.error().message});
}

Status EgressProxy::Begin(const std::string& host, uint16_t port, const Reply& reply) {
  const std::lock_guard lock(mutex_);
  const auto peer = peers_.find(host);
  const bool listed =
      (IsHostName(host) || Address::Parse(host)) &&
      std::ranges::any_of(allowed_, [&](const Route& route) { return route.Covers(host, port); });
  if (peer == peers_.end() && !listed) return Fail(Fault::kBadInput, "it is not on the allowlist");
  tunnels_.remove_if([](const Tunnel& tunnel) { return tunnel.ended.load(); });
  if (tunnels_.size() >= kMaxTunnels) {
    return Fail(Fault::kBusy, "at most ", kMaxTunnels, " connections may leave a sandbox at once");
  }
  auto ends = TRY(SocketPair(SOCK_STREAM));
  Tunnel& tunnel = tunnels_.emplace_back();
  tunnel.host = host;
  tunnel.port = port;
  if (peer != peers_.end()) tunnel.peer = peer->second;
  std::tie(tunnel.inner, tunnel.helpers_end) = std::move(ends);
  try {
    tunnel.thread = std::jthread([this, &tunnel, reply] { Run(tunnel, reply); });
  } catch (const std::system_error& error) {
    tunnels_.pop_back();
    return Fail(Fault::kBusy, "cannot start a thread: ", error.what());
  }
  return {};
}

void EgressProxy::Run(Tunnel& tunnel, const Reply& reply) const {
  on_own_thread = true;
  const Status served = Guarded([&]() -> Status {
    Decision decision;
    const Expected<Fd> outer = Guarded([&] { return ConnectOut(tunnel, decision); });
    if (outer) {
      decision.socket = std::move(tunnel.helpers_end);
    } else {
      decision.reason = outer.error().message;
    }
    reply(decision);
    decision.socket.Reset();
    if (outer) Copy(tunnel.inner.get(), outer->get());
    return {};
  });
  if (!served) Log("a connection that left a sandbox broke off: ", served.error().message);
  shutdown(tunnel.inner.get(), SHUT_RDWR);
  tunnel.ended = true;
}

Expected<Fd> EgressProxy::ConnectOut(const Tunnel& tunnel, Decision& decision) const {
  if (tunnel.peer) {
    decision = {.allowed = true, .reason = "a private link"};
    const std::shared_ptr<Link> peer = tunnel.peer();
    if (!peer) return Fail(Fault::kNotFound, "the linked sandbox is not running");
    return peer->Dial(tunnel.port, After(kConnectTime));
  }
  // The name is resolved once, and the very address that passed is the one connected to.
  std::vector<Address> addresses = TRY(Resolve(tunnel.host));
  const std::vector<Address> own = TRY(OwnAddresses());
  TRY(policy_->Check(addresses, own));
  decision.allowed = true;
  addresses.resize(std::min(addresses.size(), kMaxAddresses));
  Status connected = Fail(Fault::kNotFound, "it has no address");
  for (const Address& address : addresses) {
    decision.address = address.ToString();
    Fd outer(socket(address.family(), SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
    connected = outer ? ConnectTo(outer.get(), {address, tunnel.port}, After(kConnectTime),
                                  tunnel.inner.get())
                      : FailErrno("cannot open a socket");
    if (connected) return outer;
  }
  return Failure(connected.error());
}

Status EgressProxy::AddPeer(const std::string& name, Link::Peer peer) {
  const std::lock_guard lock(mutex_);
  if (peers_.contains(name)) return Fail(Fault::kConflict, "there is already a link named ", name);
  if (peers_.size() == kMaxPeers) {
    return Fail(Fault::kBadInput, "a sandbox has at most ", kMaxPeers, " links");
  }
  peers_[name] = std::move(peer);
  return {};
}

Status EgressProxy::RemovePeer(const std::string& name) {
  const std::lock_guard lock(mutex_);
  if (peers_.erase(name) == 0) return Fail(Fault::kNotFound, "there is no link of that name");
  for (Tunnel& tunnel : tunnels_) {
    if (tunnel.host == name) shutdown(tunnel.inner.get(), SHUT_RDWR);
  }
  return {};
}

std::vector<Route> EgressProxy::Routes() {
  const std::lock_guard lock(mutex_);
  std::vector<Route> routes;
  routes.reserve(peers_.size() + allowed_.size());
  for (const auto& [name, peer] : peers_) routes.push_back({Route::Type::kPeer, name});
  routes.insert(routes.end(), allowed_.begin(), allowed_.end());
  return routes;
}

}  // namespace blastcell::network

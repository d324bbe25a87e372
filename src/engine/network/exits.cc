#include "engine/network/exits.h"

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

Exits::~Exits() {
  for (Exit& exit : exits_) shutdown(exit.inner.get(), SHUT_RDWR);
}

bool Exits::OnOwnThread() { return on_own_thread; }

void Exits::Open(const std::string& host, uint16_t port, const Reply& reply) {
  if (const Status begun = Begin(host, port, reply); !begun)
    reply({.reason = begun.error().message});
}

Status Exits::Begin(const std::string& host, uint16_t port, const Reply& reply) {
  const std::lock_guard lock(mutex_);
  const auto peer = peers_.find(host);
  const bool listed =
      (IsHostName(host) || Address::Parse(host)) &&
      std::ranges::any_of(allowed_, [&](const Route& route) { return route.Covers(host, port); });
  if (peer == peers_.end() && !listed) return Fail(Fault::kBadInput, "it is not on the allowlist");
  exits_.remove_if([](const Exit& exit) { return exit.ended.load(); });
  if (exits_.size() >= kMaxExits) {
    return Fail(Fault::kBusy, "at most ", kMaxExits, " connections may leave a sandbox at once");
  }
  auto ends = TRY(SocketPair(SOCK_STREAM));
  Exit& exit = exits_.emplace_back();
  exit.host = host;
  exit.port = port;
  if (peer != peers_.end()) exit.peer = peer->second;
  std::tie(exit.inner, exit.helpers_end) = std::move(ends);
  try {
    exit.thread = std::jthread([this, &exit, reply] { Run(exit, reply); });
  } catch (const std::system_error& error) {
    exits_.pop_back();
    return Fail(Fault::kBusy, "cannot start a thread: ", error.what());
  }
  return {};
}

void Exits::Run(Exit& exit, const Reply& reply) const {
  on_own_thread = true;
  const Status served = Guarded([&]() -> Status {
    Decision decision;
    const Expected<Fd> outer = Guarded([&] { return ConnectOut(exit, decision); });
    if (outer) {
      decision.socket = std::move(exit.helpers_end);
    } else {
      decision.reason = outer.error().message;
    }
    reply(decision);
    decision.socket.Reset();
    if (outer) Copy(exit.inner.get(), outer->get());
    return {};
  });
  if (!served) Log("a connection that left a sandbox broke off: ", served.error().message);
  shutdown(exit.inner.get(), SHUT_RDWR);
  exit.ended = true;
}

Expected<Fd> Exits::ConnectOut(const Exit& exit, Decision& decision) const {
  if (exit.peer) {
    decision = {.allowed = true, .reason = "a private link"};
    const std::shared_ptr<Link> peer = exit.peer();
    if (!peer) return Fail(Fault::kNotFound, "the linked sandbox is not running");
    return peer->Dial(exit.port, After(kConnectTime));
  }
  // The name is resolved once, and the very address that passed is the one connected to.
  std::vector<Address> addresses = TRY(Resolve(exit.host));
  const std::vector<Address> own = TRY(OwnAddresses());
  TRY(policy_->Check(addresses, own));
  decision.allowed = true;
  addresses.resize(std::min(addresses.size(), kMaxAddresses));
  Status connected = Fail(Fault::kNotFound, "it has no address");
  for (const Address& address : addresses) {
    decision.address = address.ToString();
    Fd outer(socket(address.family(), SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
    connected =
        outer ? ConnectTo(outer.get(), {address, exit.port}, After(kConnectTime), exit.inner.get())
              : FailErrno("cannot open a socket");
    if (connected) return outer;
  }
  return Failure(connected.error());
}

Status Exits::AddPeer(const std::string& name, Link::Peer peer) {
  const std::lock_guard lock(mutex_);
  if (peers_.contains(name)) return Fail(Fault::kConflict, "there is already a link named ", name);
  if (peers_.size() == kMaxPeers) {
    return Fail(Fault::kBadInput, "a sandbox has at most ", kMaxPeers, " links");
  }
  peers_[name] = std::move(peer);
  return {};
}

Status Exits::RemovePeer(const std::string& name) {
  const std::lock_guard lock(mutex_);
  if (peers_.erase(name) == 0) return Fail(Fault::kNotFound, "there is no link of that name");
  for (Exit& exit : exits_) {
    if (exit.host == name) shutdown(exit.inner.get(), SHUT_RDWR);
  }
  return {};
}

std::vector<Route> Exits::Routes() {
  const std::lock_guard lock(mutex_);
  std::vector<Route> routes;
  routes.reserve(peers_.size() + allowed_.size());
  for (const auto& [name, peer] : peers_) routes.push_back({Route::Type::kPeer, name});
  routes.insert(routes.end(), allowed_.begin(), allowed_.end());
  return routes;
}

}  // namespace blastcell::network

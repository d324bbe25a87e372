#include "engine/network/helper_process.h"

#include <poll.h>

#include "base/install.h"
#include "base/wire.h"

namespace blastcell::network {
namespace {

constexpr auto kPatience = 30s;

}  // namespace

Status HelperProcess::Start(int network_namespace, std::vector<Fd> sockets) {
  auto [ours, theirs] = TRY(SocketPair(SOCK_SEQPACKET));
  control_ = std::move(ours);
  std::vector<int> fds = {-1, -1, -1, theirs.get()};
  for (const Fd& socket : sockets) fds.push_back(socket.get());
  fds.push_back(network_namespace);  // Saves the jail from making an empty one.
  const jail::Spec spec{.program = Libexec("blastcell-internet"),
                        .args = {Cat(sockets.size() / kSocketRoles)},
                        .limits = {.memory_bytes = 384 << 20,
                                   .tasks = 2 * kMaxConversations + 8,
                                   .open_files = 2 * kMaxConversations + 64},
                        .system_calls = {"accept4", "setsockopt"},
                        .network_namespace = static_cast<int>(fds.size()) - 1};
  jail_.emplace(TRY(jail::Jail::Start(spec, fds)));
  theirs.Reset();
  sockets.clear();  // They must close when the helper dies.
  if (!Await(fd(), POLLIN, After(kPatience))) return Abandon("did not start");
  if (TRY(Receive()).type != Notice::Type::kReady) return Abandon("broke its protocol");
  return {};
}

Expected<Notice> HelperProcess::Receive() {
  const auto packet = ReceivePacket(fd(), kMaxMessageBytes);
  if (!packet || packet->bytes.empty()) return Abandon("died");
  auto notice = wire::Decode<Notice>(packet->bytes);
  if (!notice || !packet->fds.empty()) return Abandon("broke its protocol");
  if (notice->type == Notice::Type::kDone) {
    const std::lock_guard lock(mutex_);
    awaited_.erase(notice->ticket);
    changed_.notify_all();
  }
  return notice;
}

Status HelperProcess::Send(const Order& order, int fd) {
  const Status sent = SendPacket(control_.get(), wire::Encode(order),
                                 std::span(&fd, fd >= 0 ? 1 : 0), After(kPatience));
  if (sent) return {};
  return Abandon(sent.error().fault == Fault::kTimeout ? "stopped answering" : "died");
}

Status HelperProcess::SendAndWait(Order order) {
  std::unique_lock lock(mutex_);
  order.ticket = ++last_ticket_;
  awaited_.insert(order.ticket);
  lock.unlock();
  const Status sent = Send(order);
  lock.lock();
  const bool answered = changed_.wait_for(
      lock, kPatience, [&] { return !health_ || !awaited_.contains(order.ticket); });
  awaited_.erase(order.ticket);
  lock.unlock();
  return answered ? Health() : Abandon("stopped answering");
}

Failure HelperProcess::Abandon(const std::string& why) {
  const std::lock_guard lock(mutex_);
  if (health_)
    health_ = Fail(Fault::kLab, "the network helper ", why, ", so the guest lost its network");
  if (jail_) jail_->Kill();
  changed_.notify_all();
  return Failure(health_.error());
}

Status HelperProcess::Health() {
  const std::lock_guard lock(mutex_);
  return health_;
}

}  // namespace blastcell::network

// blastcell-internet FAMILIES: descriptor 3 leads to the server, and the sockets of
// engine/network/protocol.h follow. The main thread carries out orders.
#include <malloc.h>
#include <pthread.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include <future>
#include <thread>

#include "base/text.h"
#include "base/wire.h"
#include "engine/network/helper/program/event_loop.h"

namespace blastcell::network::helper {
namespace {

constexpr size_t kStackBytes = 512 << 10;

class RealServer final : public Server {
 public:
  void Tell(const Notice& notice) override {
    if (!SendPacket(kControlFd, wire::Encode(notice))) _exit(1);
  }

  Answer Ask(Notice notice) override {
    std::unique_lock lock(mutex_);
    notice.ticket = ++last_ticket_;
    std::future<Answer> answer = asked_[notice.ticket].get_future();
    lock.unlock();
    Tell(notice);
    return answer.get();
  }

  void Deliver(uint64_t ticket, Answer answer) {
    const std::lock_guard lock(mutex_);
    if (auto waiting = asked_.extract(ticket)) waiting.mapped().set_value(std::move(answer));
  }

 private:
  std::mutex mutex_;
  uint64_t last_ticket_ = 0;
  std::map<uint64_t, std::promise<Answer>> asked_;
};

// The helper ends with its server.
Order NextOrder(Fd& attached) {
  auto packet = ReceivePacket(kControlFd, kMaxMessageBytes);
  if (!packet || packet->bytes.empty()) _exit(0);
  attached = packet->fds.empty() ? Fd() : std::move(packet->fds[0]);
  return wire::Decode<Order>(packet->bytes).value();
}

Script ReadScript(const Fd& file) {
  return file ? wire::Decode<Script>(ReadToEnd(file.get(), 64 << 20).value()).value() : Script();
}

void KeepThreadsSmall() {
  mallopt(M_ARENA_MAX, 1);
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, kStackBytes);
  pthread_setattr_default_np(&attributes);
}

[[noreturn]] void Run(int families) {
  KeepThreadsSmall();
  Fd wake(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK));
  if (!wake) _exit(1);
  RealServer server;
  server.Tell({.type = Notice::Type::kReady});
  Fd attached;
  const Order start = NextOrder(attached);
  EventLoop loop(server, start, ReadScript(attached), families, std::move(wake));
  attached.Reset();
  const std::thread serving([&] { loop.Run(); });
  for (;;) {
    Order order = NextOrder(attached);
    if (order.type == Order::Type::kAnswer) {
      server.Deliver(order.ticket, {std::move(order.text), std::move(attached)});
      continue;
    }
    if (order.type == Order::Type::kRoutes) loop.world().SetRoutes(std::move(order.routes));
    if (order.type == Order::Type::kSettle) {
      loop.RequestSettling(order.ticket);
    } else if (order.type == Order::Type::kMark) {
      loop.world().marks = true;
    } else if (order.type == Order::Type::kOffer) {
      ++loop.world().offers;
    } else if (order.type == Order::Type::kClock) {
      loop.world().clock_offset_ms = order.clock_offset_ms;
    } else {
      server.Tell({.type = Notice::Type::kDone, .ticket = order.ticket});
    }
  }
}

}  // namespace
}  // namespace blastcell::network::helper

int main(int argc, char** argv) {
  const int families = argc == 2 ? blastcell::ParseInteger(argv[1]).value_or(0) : 0;
  if (families != 1 && families != 2) return 2;
  blastcell::network::helper::Run(families);
}

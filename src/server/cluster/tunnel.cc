#include "server/cluster/tunnel.h"

#include <sys/socket.h>

#include <condition_variable>
#include <cstring>
#include <mutex>
#include <thread>

namespace blastcell::cluster {
namespace {

constexpr size_t kFrameBytes = 64 << 10;
constexpr uint64_t kWindow = 1 << 20;
constexpr Millis kPulse = 1s;

// Before the bytes of each message. One without bytes is a pulse or a receipt.
struct Frame {
  uint64_t offset = 0;    // Of these bytes.
  uint64_t received = 0;  // How many of the other side's have been passed on.
  uint64_t last = 0;
};

class Tunnel {
 public:
  Tunnel(Nats& nats, Fd socket, std::string theirs)
      : nats_(nats), socket_(std::move(socket)), theirs_(std::move(theirs)) {}

  void Outward() {
    std::string bytes(kFrameBytes, '\0');
    for (;;) {
      std::unique_lock lock(mutex_);
      const bool room =
          changed_.wait_for(lock, kPulse, [&] { return over_ || sent_ - confirmed_ < kWindow; });
      if (over_) return;
      lock.unlock();
      const auto count =
          room ? ReadSome(socket_.get(), bytes, After(kPulse)) : Fail(Fault::kTimeout, "");
      if (count ? *count == 0 : count.error().fault != Fault::kTimeout) return End();
      Send({bytes.data(), count.value_or(0)}, false);
    }
  }

  void Inward(const Subscription& ours, Millis silence) {
    uint64_t told = 0;
    for (Deadline limit = After(silence); Now() < limit;) {
      const auto message = ours.Next(250ms);
      std::unique_lock lock(mutex_);
      if (over_) return;
      if (!message || message->data.size() < sizeof(Frame)) continue;
      Frame frame;
      std::memcpy(&frame, message->data.data(), sizeof frame);
      if (frame.offset != received_ || frame.last != 0) break;
      confirmed_ = frame.received;
      changed_.notify_all();
      lock.unlock();
      const std::string_view bytes = std::string_view(message->data).substr(sizeof frame);
      // If the reader has gone, what it wrote before must still get out.
      (void)WriteAll(socket_.get(), bytes);
      limit = After(silence);
      lock.lock();
      const uint64_t received = received_ += bytes.size();
      lock.unlock();
      if (received - told < kWindow / 4) continue;
      told = received;
      Send("", false);
    }
    End();
  }

 private:
  void Send(std::string_view bytes, bool last) {
    const std::lock_guard lock(mutex_);
    if (std::exchange(over_, over_ || last)) return;
    nats_.Publish(theirs_, Cat(BytesOf(Frame{sent_, received_, last}), bytes));
    sent_ += bytes.size();
  }

  void End() {
    Send("", true);
    shutdown(socket_.get(), SHUT_RDWR);
    changed_.notify_all();
  }

  Nats& nats_;
  const Fd socket_;
  const std::string theirs_;
  std::mutex mutex_;
  std::condition_variable changed_;
  uint64_t sent_ = 0;
  uint64_t confirmed_ = 0;
  uint64_t received_ = 0;
  bool over_ = false;
};

}  // namespace

void RunTunnel(Nats& nats, Fd socket, Subscription ours, std::string theirs, Millis silence) {
  const auto tunnel = std::make_shared<Tunnel>(nats, std::move(socket), std::move(theirs));
  std::thread(&Tunnel::Outward, tunnel).detach();
  std::thread(&Tunnel::Inward, tunnel, std::move(ours), silence).detach();
}

}  // namespace blastcell::cluster

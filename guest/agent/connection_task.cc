#include <arpa/inet.h>
#include <sys/socket.h>

#include <algorithm>

#include "guest/agent/target.h"
#include "guest/agent/task.h"

namespace blastcell::guest {
namespace {

class ConnectionTask final : public Task {
 public:
  ConnectionTask(Address address, uint16_t port) : Task(address) {
    const auto answers = [&](uint32_t host) {
      return Connect(AF_INET, sockaddr_in{AF_INET, htons(port), {htonl(host)}});
    };
    const sockaddr_in6 ipv6{AF_INET6, htons(port), 0, in6addr_loopback};
    if (std::ranges::any_of(TargetAddresses(), answers) ||
        (errno == ECONNREFUSED && Connect(AF_INET6, ipv6))) {
      SetNonBlocking(socket_.get());
      Send(protocol::kErrorData, "+");
    } else {
      Refuse(ECONNREFUSED, Cat("nothing accepts connections on port ", port, " of the guest"));
    }
  }

  void Advance() override {
    if (!Feed(socket_.get())) Consume(input_.size());  // What the peer sent before still counts.
    if (input_closed_ && input_.empty() && !std::exchange(shut_, true)) {
      shutdown(socket_.get(), SHUT_WR);
    }
    Forward(socket_, protocol::kData);
    if (!socket_) Finish();
  }

  void Declare(Interests& interests) override {
    const auto events =
        static_cast<short>((room() > 0 ? POLLIN : 0) | (input_.empty() ? 0 : POLLOUT));
    if (events != 0) interests.Add(socket_, events);
  }

 private:
  // On loopback the answer is immediate, unless the listener's backlog is full.
  template <typename SocketAddress>
  bool Connect(int family, const SocketAddress& address) {
    socket_.Reset(socket(family, SOCK_STREAM | SOCK_CLOEXEC, 0));
    const timeval patience{2, 0};
    setsockopt(socket_.get(), SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience);
    return connect(socket_.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0;
  }

  Fd socket_;
  bool shut_ = false;
};

}  // namespace

TaskPtr NewConnectionTask(Address address, uint16_t port) {
  return std::make_unique<ConnectionTask>(address, port);
}

}  // namespace blastcell::guest

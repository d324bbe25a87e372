#pragma once
#include <list>

#include "engine/network/helper/conversation.h"
#include "engine/network/helper/packets.h"
#include "engine/network/helper/passive_ports.h"
#include "engine/network/helper/tls.h"

namespace blastcell::network::helper {

// Watches the sockets that the helper was given: answers packets, and starts a thread for each
// TCP connection. It lasts as long as the process.
class EventLoop {
 public:
  // `families` is 1 without IPv6, else 2. `wake` is an eventfd.
  EventLoop(Server& server, const Order& start, Script script, int families, Fd wake);
  [[noreturn]] void Run();
  World& world() { return world_; }
  // Has Run tell the server once all that has arrived is recorded. Thread-safe.
  void RequestSettling(uint64_t ticket);

 private:
  struct Request {
    uint64_t ticket;
    Deadline deadline;
  };
  void Accept(int listener);
  void AnswerPacket(SocketRole role, bool v6);
  bool Settle(bool quiet);  // True if no request is left.
  void CheckForLosses();

  const int families_;
  const Fd wake_;
  World world_;
  Tls tls_;
  PassivePorts passive_ports_{30s};
  const Facilities facilities_{world_, tls_, passive_ports_};
  Packets packets_;
  std::mutex mutex_;
  std::list<SocketTransport> open_;
  std::vector<Request> requests_;
};

}  // namespace blastcell::network::helper

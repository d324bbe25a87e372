#pragma once
#include <condition_variable>
#include <map>

#include "engine/network/helper/conversation.h"

namespace blastcell::network::helper {

// FTP's data connections arrive at the same listener as all others. Here one meets the control
// connection that announced its port. Thread-safe.
class PassivePorts {
 public:
  explicit PassivePorts(Millis patience) : patience_(patience) {}

  // Holds a port until it is destroyed.
  class Reservation {
   public:
    Reservation(PassivePorts& ports, const Address& address);
    Reservation(const Reservation&) = delete;
    ~Reservation();
    [[nodiscard]] uint16_t port() const { return endpoint_.port; }
    Conversation*
    Await();  // The data connection, which ends with the reservation; null if none comes.

   private:
    PassivePorts& ports_;
    Endpoint endpoint_;
  };

  // False unless its port is reserved. Otherwise returns when the reservation has ended.
  bool Serve(Conversation& conversation, SocketTransport& socket);

 private:
  const Millis patience_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::map<Endpoint, Conversation*> reserved_;
  uint32_t count_ = 0;
};

}  // namespace blastcell::network::helper

#pragma once
#include <atomic>

#include "server/client/client.h"
#include "server/http/message.h"
#include "server/http/sockets.h"

namespace blastcell::client {

// Makes connections to one server, and tells a slow call from a frozen server. Thread-safe.
class Dialer : public std::enable_shared_from_this<Dialer> {
 public:
  struct Location {
    http::Address address{"localhost", 80};
    bool secure = false;
    std::string prefix;  // Of every path: empty, or such as "/lab".
  };

  static Expected<std::shared_ptr<Dialer>> Open(const Endpoint& endpoint);
  Dialer(Endpoint endpoint, Location location, http::TlsContext tls, Millis patience);

  Expected<std::shared_ptr<http::Connection>> Dial() { return Dial(After(patience_)); }
  // A request's head, with the server's name and path, and the key.
  [[nodiscard]] std::string Head(const std::string& method, const std::string& target,
                                 http::Fields headers) const;
  // Has every wait on the connection fail with kTimeout once the server is found frozen.
  void Watch(http::Connection& connection);
  // That verdict stands for a while, lest each call of a batch wait for it anew.
  [[nodiscard]] Status CheckNotFrozen() const;

 private:
  Expected<std::shared_ptr<http::Connection>> Dial(Deadline deadline);
  Status Probe(Deadline deadline);
  Failure FoundFrozen();
  [[nodiscard]] Failure Verdict() const;

  const Endpoint endpoint_;
  const Location location_;
  const http::TlsContext tls_;
  const Millis patience_;
  std::atomic<Deadline> frozen_until_ = Deadline();
};

// The error of a call whose connection failed. ServerLost holds for it, unless the server is
// frozen.
Failure Lost(const Error& cause);

}  // namespace blastcell::client

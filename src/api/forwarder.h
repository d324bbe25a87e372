#pragma once
#include <atomic>
#include <thread>

#include "http/sockets.h"
#include "sandbox/sandbox.h"

namespace blastcell::api {

// Joins a port of the host's loopback to a port of a guest's, through the agent. It stops listening
// when the sandbox is deleted. Destruction breaks its connections.
class Forwarder {
 public:
  static constexpr size_t kMaxConnections = 64;

  Forwarder(const sandbox::SandboxPtr& box, uint16_t guest_port, Fd listener);
  [[nodiscard]] const http::Address& address() const { return address_; }
  [[nodiscard]] bool over() const { return over_; }

 private:
  void AcceptAll(const std::stop_token& stop, const std::weak_ptr<sandbox::Sandbox>& box,
                 uint16_t guest_port, Fd listener);

  http::Address address_;
  std::atomic<bool> over_ = false;
  std::jthread thread_;
};

}  // namespace blastcell::api

#pragma once
#include <atomic>
#include <mutex>
#include <set>
#include <thread>

#include "engine/sandbox/sandbox.h"
#include "server/http/sockets.h"

namespace blastcell::api {

// Joins a port of the host's loopback to a port of a guest's, through the agent. It ends, with its
// connections, when the sandbox is deleted, when `wanted` turns false, and on destruction.
class Forwarder {
 public:
  static constexpr size_t kMaxConnections = 64;

  // Who may connect.
  struct Access {
    std::set<uid_t> accounts;             // The owners of the connecting sockets.
    std::vector<std::string> host_names;  // See server/api/browser_check.h.
  };

  // It admits nobody until Allow.
  Forwarder(const sandbox::SandboxPtr& box, uint16_t guest_port, Fd listener,
            std::function<bool()> wanted);
  void Allow(Access access);  // For connections from now on.
  Access access();
  [[nodiscard]] const http::Address& address() const { return address_; }
  [[nodiscard]] bool over() const { return over_; }

 private:
  void AcceptAll(const std::stop_token& stop, const std::weak_ptr<sandbox::Sandbox>& box,
                 uint16_t guest_port, Fd listener);

  http::Address address_;
  std::function<bool()> wanted_;
  std::mutex mutex_;
  Access access_;
  std::atomic<bool> over_ = false;
  std::jthread thread_;
};

}  // namespace blastcell::api

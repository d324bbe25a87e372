#pragma once
#include <condition_variable>
#include <mutex>
#include <optional>
#include <set>

#include "engine/jail/jail.h"
#include "engine/network/protocol.h"

namespace blastcell::network {

// Owns one jailed helper and the socket to it. A helper that breaks the protocol or stops
// answering is killed, which leaves its guest with no network. Thread-safe once started.
class HelperProcess {
 public:
  Status Start(int network_namespace, std::vector<Fd> sockets);  // Returns when it is ready.
  [[nodiscard]] int fd() const { return control_.get(); }
  [[nodiscard]] std::vector<pid_t> pids() const { return jail_->pids(); }

  // For one thread. kDone is dealt with here. After an error, the helper is gone.
  Expected<Notice> Receive();
  Status Send(const Order& order, int fd = -1);
  Status SendAndWait(Order order);          // Until Receive has seen that it is done.
  Failure Abandon(const std::string& why);  // The first reason is the one that is kept.
  Status Health();

 private:
  Fd control_;
  std::optional<jail::Jail> jail_;
  std::mutex mutex_;
  std::condition_variable changed_;
  uint64_t last_ticket_ = 0;
  std::set<uint64_t> awaited_;
  Status health_;
};

}  // namespace blastcell::network

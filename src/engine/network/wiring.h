#pragma once
#include <mutex>
#include <optional>
#include <vector>

#include "base/process.h"

namespace blastcell::network {

// A few new non-blocking IPv4 TCP sockets of a network namespace that we made.
Expected<std::vector<Fd>> SocketsIn(int network_namespace);

// The server's side of blastcell-netsetup: owns one sandbox's namespace and TAP device.
class Wiring {
 public:
  Status Begin();  // Returns as soon as the device exists.
  // Waits for the rest: the capture socket, then the helper's sockets.
  Expected<std::vector<Fd>> Finish();
  // The program's exit waits for the kernel, so it is reaped later: once this is readable.
  [[nodiscard]] int setup_ended() const { return setup_->pidfd(); }
  void ReapSetup() { setup_.reset(); }

  [[nodiscard]] int tap() const { return tap_.get(); }
  [[nodiscard]] int network_namespace() const { return namespace_.get(); }
  Status ReleaseTap(uid_t user);
  Expected<Fd> NewSocket();  // Non-blocking TCP over IPv4, in the namespace. Thread-safe.

 private:
  std::optional<Process> setup_;
  Fd from_setup_;
  Fd tap_;
  Fd namespace_;
  std::mutex mutex_;
  std::vector<Fd> spare_sockets_;
};

}  // namespace blastcell::network

#pragma once
#include "engine/jail/jail.h"

// Firecracker's two sockets, which lie in its jail's /tmp. It is assumed hostile: what it says is
// bounded in size and time, and it cannot send us to another socket.
namespace blastcell::vmm {

inline constexpr char kApiSocket[] = "/tmp/api";
inline constexpr char kVsockSocket[] = "/tmp/vsock";

class FirecrackerApi {
 public:
  FirecrackerApi() = default;
  static Expected<FirecrackerApi> Connect(const jail::Jail& jail);  // Waits until it listens.
  // For the calls that answer 204. `body` is JSON text.
  Status Call(std::string_view method, std::string_view path, std::string_view body);

 private:
  Fd socket_;
};

// A vsock connection that the guest's agent has accepted.
Expected<Fd> DialAgent(const jail::Jail& jail, Deadline deadline);

}  // namespace blastcell::vmm

#pragma once
#include <string>

#include "base/clock.h"

namespace blastcell::guest {

std::string ReadProc(const char* path);  // Empty if it cannot be read.
// Whether nothing runs but the agent, and nothing waits for the disk.
bool IsIdle();
std::string OpenSockets();  // How many there are of each IP protocol.
// Text that changes with each packet and each socket. It is empty while the open sockets are the
// `usual` ones, such as those that sshd listens on.
std::string NetworkState(const std::string& usual);

// Notices when the guest has come to rest with a socket open.
class NetworkWait {
 public:
  explicit NetworkWait(std::string usual_sockets = "") : usual_(std::move(usual_sockets)) {}
  // Call it when the trace has been quiet. True once for each such rest.
  bool Began();

 private:
  std::string usual_;
  Deadline next_look_;
  std::string seen_;
  std::string told_;
};

}  // namespace blastcell::guest

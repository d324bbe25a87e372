#pragma once
#include <string>

#include "base/clock.h"

namespace blastcell::guest {

std::string ReadProc(const char* path);  // Empty if it cannot be read.
// Whether nothing runs but the agent, and nothing waits for the disk.
bool IsIdle();
// Text that changes with each packet and each socket, and is empty while no IP socket is open.
std::string NetworkState();

// Notices when the guest has come to rest with a socket open.
class NetworkWait {
 public:
  // Call it when the trace has been quiet. True once for each such rest.
  bool Began();

 private:
  Deadline next_look_;
  std::string seen_;
  std::string told_;
};

}  // namespace blastcell::guest

#pragma once
#include <array>

#include "guest/agent/accounts.h"
#include "protocol/messages.h"

namespace blastcell::guest {

struct Spawned {
  pid_t pid = 0;
  int error = 0;  // Not 0: errno, and the program did not start.
  std::string reason;
};

// Starts a command in a session of its own, inside the cgroup whose folder is `cgroup`.
Spawned Spawn(const protocol::Command& command, const Account& account,
              const std::array<int, 3>& standard_fds, int cgroup);

}  // namespace blastcell::guest

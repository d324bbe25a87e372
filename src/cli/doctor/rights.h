#pragma once
#include <string>
#include <vector>

#include "cli/doctor/checkup.h"

// What a host or a container's engine may withhold from a jail.
namespace blastcell::cli {

// Root's capabilities, a seccomp filter's system calls and a container's devices, as far as each
// applies to this process.
std::vector<HostCheck> CheckRights();

// For a host on which one has failed. `lacks_rights`: CheckRights has found a cause already.
std::string HowToAllowJails(bool lacks_rights);
std::string HowToGet(const Path& device);

}  // namespace blastcell::cli

#pragma once
#include <string>

#include "base/files.h"

// The host's devices, and what to tell a user who lacks one.
namespace blastcell::jail {

bool InContainer();  // Of Docker or Podman, where the engine's options decide what there is.

Status CheckDevice(const Path& device);        // Whether this process can open it.
std::string DeviceOption(const Path& device);  // The advice for a container in which it cannot.

}  // namespace blastcell::jail

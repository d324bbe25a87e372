#pragma once
#include "engine/vmm/firecracker/file_server.h"
#include "engine/vmm/vmm.h"

namespace blastcell::vmm {

Expected<std::unique_ptr<Vm>> StartFirecracker(const Path& program, FileServer& files,
                                               const Hardware& hardware,
                                               const std::optional<Kernel>& kernel);

}  // namespace blastcell::vmm

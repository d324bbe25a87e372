#pragma once
#include <map>
#include <string>

#include "engine/vmm/vmm.h"
#include "protocol/emulator.h"

// QEMU as the only program of another guest, whose process 1 is blastcell-outer-init.
namespace blastcell::vmm {

// All that such a guest needs in order to boot `kernel` on `machine`, as paths and contents: the
// command, this host's QEMU with its libraries, and the kernel.
Expected<std::map<std::string, std::string>> NestedFiles(const Machine& machine,
                                                         const Kernel& kernel);
// The guest that has room for it.
Machine OuterMachineFor(const Machine& machine);

// What emulates a machine, in QEMU's own names.
struct Emulator {
  std::string program;
  std::string version;
  std::string machine;
  std::string cpu;
};
Expected<Emulator> DescribeEmulator(const Machine& machine);

}  // namespace blastcell::vmm

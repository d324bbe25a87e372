#pragma once
#include <string>
#include <vector>

#include "base/expected.h"
#include "engine/image/image.h"
#include "engine/vmm/machine.h"

namespace blastcell::vmm {

// One kind of machine that QEMU can be. Snapshots depend on every detail of their board.
struct Board {
  std::string arch;
  std::string name;
  std::string program;
  std::string package;  // The Debian package that has the program.
  std::string machine;  // For -machine.
  std::string cpu;      // For -cpu, under TCG.
  // For -device. Each gets its back end appended: drive=, netdev= or nothing.
  std::string disk;
  std::string network;
  std::string serial_bus;
  std::string kernel_arguments;
  std::vector<std::string> extra;  // Further arguments.
  std::string cpu_looks;           // Appended to -cpu, under KVM too.
  std::string rom;                 // The one of QEMU's files that a foreign board loads, if any.
  bool loses_interrupts = false;   // QEMU leaves the pending ones out of a snapshot.
  uint64_t kernel_start = 1ULL << 63;  // The lowest virtual address of a kernel's code.
};

// Where an x86 board has no RAM although it has more at higher addresses.
std::vector<image::Gap> MemoryGaps(const Machine& machine);

Expected<const Board*> FindBoard(const Machine& machine);

}  // namespace blastcell::vmm

#pragma once
#include <cstdint>
#include <string>

namespace blastcell::vmm {

// The virtual hardware. A snapshot restores only onto the machine that it was taken on.
struct Machine {
  std::string arch = "x86_64";
  std::string board = "microvm";
  uint32_t cpus = 1;
  uint32_t memory_mb = 512;
  bool agent = true;  // Whether it has a channel to a guest agent.
  bool operator==(const Machine&) const = default;
};

}  // namespace blastcell::vmm

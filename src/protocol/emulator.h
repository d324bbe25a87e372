#pragma once

// How QEMU is started, on the host and inside another guest.
namespace blastcell::vmm {

// The descriptors that it inherits.
enum QemuFd { kShimFd = 3, kMonitorFd, kConsoleFd, kAgentFd, kTapFd, kDiskFd, kQemuFdCount };

// In the outer guest: QEMU's command, one word a line. It uses that guest's own disk.
inline constexpr char kNestedCommandFile[] = "/emulator/command";

}  // namespace blastcell::vmm

// In a stand-in, the agent's target is the device, from the moment that it is handed over.
#include "guest/agent/target.h"

#include <arpa/inet.h>
#include <fcntl.h>
#include <unistd.h>

#include "base/files.h"
#include "protocol/addresses.h"
#include "protocol/device.h"

namespace blastcell::guest {

protocol::Command OnTarget(protocol::Command command) {
  if (!Exists(device::kHandedOverFile) || command.argv.empty() ||
      command.argv[0] == device::kProgram) {
    return command;
  }
  command.argv.insert(command.argv.begin(),
                      {device::kProgram, "exec", std::exchange(command.cwd, "")});
  return command;
}

std::vector<uint32_t> TargetAddresses() {
  const std::string lan = ReadFile(device::kHandedOverFile).value_or("");
  const uint32_t wan = ntohl(inet_addr(network::kGuestAddress));
  return lan.empty() ? std::vector{wan} : std::vector{ntohl(inet_addr(lan.c_str())), wan};
}

TargetRoot::TargetRoot() {
  if (!Exists(device::kHandedOverFile)) return;
  const Path running = Path("/proc") / ReadFile(device::kPidFile).value_or("0") / "root";
  home_.Reset(open("/", O_RDONLY | O_CLOEXEC));
  // Its files are still there after its init has ended.
  if (chroot(running.c_str()) != 0 && chroot(device::kRoot) != 0) home_.Reset();
  (void)!chdir("/");
}

TargetRoot::~TargetRoot() {
  if (home_ && fchdir(home_.get()) == 0) (void)!chroot(".");
}

}  // namespace blastcell::guest

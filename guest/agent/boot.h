#pragma once
#include "base/expected.h"
#include "protocol/messages.h"

namespace blastcell::guest {

// Calls `run` and says on the console why it failed. Anywhere but in process 1, it exits instead.
void RunAsInit(Status (*run)());

void LoadModules();  // Those of the initrd, which it then deletes.
// From the initrd to a usable system: modules, the root disk, the kernel's filesystems.
Status BootSystem();
// Gives the loopback and eth0 their addresses (engine/network/internet.h).
Status ConfigureNetwork();
// Gives eth0 another hardware address, such as "00:1b:21:0a:0b:0c".
Status SetMac(const std::string& text);
// Sets the clock, the random generator and the host name.
Status TakeIdentity(const protocol::Hello& hello);

}  // namespace blastcell::guest

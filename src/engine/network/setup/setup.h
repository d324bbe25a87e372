#pragma once
#include <vector>

#include "base/fd.h"

// The steps of blastcell-netsetup, which is trusted, reads nothing from a guest, and holds its
// capabilities only in a user namespace of its own.
namespace blastcell::network::setup {

inline constexpr uint16_t kListenerPort = 1;
inline constexpr uint16_t kGatePort = 2;
inline constexpr int kHelperMark = 1;  // On the packets of the helper's raw sockets.

// Hands all TCP to the listener, and silences the kernel: only the helper answers.
Status LoadRules();
// Brings the devices up, and makes every address but the guest's a local one.
Status ConfigureRoutes(bool with_ipv6);
Expected<Fd> OpenCaptureSocket();
// Appends one socket for each SocketRole.
Status OpenHelperSockets(bool v6, std::vector<Fd>& sockets);

}  // namespace blastcell::network::setup

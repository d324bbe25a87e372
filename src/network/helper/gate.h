#pragma once
#include "network/helper/world.h"

namespace blastcell::network::helper {

// The kernel completes a handshake before the listener sees it. So that a refusal is a real one,
// socket filters steer the first packet of a refused connection away from the listener and to the
// raw socket, where the helper answers it with a reset. This is no guard: whatever slips through
// is judged again once it has been accepted.
void SetGate(const std::vector<GateRule>& rules, bool v6, int listener, int raw_tcp);

}  // namespace blastcell::network::helper

#pragma once
#include "engine/network/helper/conversation.h"

namespace blastcell::network::helper {

// Asks the server for a socket to an allowed host or a linked sandbox, and passes the bytes on
// unchanged in both directions, recording what they say.
void Relay(Conversation& conversation, SocketTransport& guest, const Plan& plan);

}  // namespace blastcell::network::helper

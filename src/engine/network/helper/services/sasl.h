#pragma once
#include "engine/network/helper/conversation.h"

namespace blastcell::network::helper {

// Plays "AUTH PLAIN" or "AUTH LOGIN", records the credential, and accepts it. False for any other
// mechanism. `prompt` is what the protocol puts before a challenge.
bool Authenticate(Conversation& conversation, const char* service, const char* prompt,
                  std::string_view argument);

}  // namespace blastcell::network::helper

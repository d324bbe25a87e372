#pragma once
#include <functional>
#include <string_view>

#include "base/fd.h"
#include "base/wire.h"
#include "jobs/detonate/helpers/messages.h"

// A jailed helper's side of the conversation, on descriptor 0.
namespace blastcell::detonate {

// Answers requests until the server hangs up. Returns the exit status.
int Serve(const std::function<Status(Packet& request)>& handle);

Status SendTagged(PacketTag tag, std::string_view bytes);
Status SendData(std::string_view bytes);  // Of any length.
Status SendMessage(const auto& message) {
  return SendTagged(PacketTag::kMessage, wire::Encode(message));
}

}  // namespace blastcell::detonate

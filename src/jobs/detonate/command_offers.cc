#include "jobs/detonate/command_offers.h"

#include <sys/socket.h>

#include "protocol/marks.h"

namespace blastcell::detonate {

// A helper that has failed shows in the link's problems, and a port may be closed again by now.
void CommandOffers::Make(const behaviour::Activity& activity, network::Link& link) {
  (void)link.OfferCommands();
  for (const behaviour::SocketEvent& event : activity.sockets) {
    const bool listens = event.action == model::SocketAction::kListen &&
                         event.protocol == model::SocketProtocol::kTcp;
    if (!listens || calls_.size() == kMaxPorts || calls_.contains(event.port)) continue;
    const Fd& call = calls_[event.port] = link.Dial(event.port, After(1s)).value_or(Fd());
    if (call && WriteAll(call.get(), protocol::MarkedCode(protocol::kCommandMark))) {
      shutdown(call.get(), SHUT_WR);
    }
  }
}

}  // namespace blastcell::detonate

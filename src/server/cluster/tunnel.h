#pragma once
#include "server/cluster/nats.h"

namespace blastcell::cluster {

// Carries a socket's bytes, both ways, to the tunnel that listens on `theirs`, on threads of its
// own. It ends when either socket is closed, when a message is lost, or after `silence`; no byte
// is ever skipped.
void RunTunnel(Nats& nats, Fd socket, Subscription ours, std::string theirs, Millis silence);

}  // namespace blastcell::cluster

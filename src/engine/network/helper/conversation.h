#pragma once
#include "engine/network/helper/stream.h"
#include "engine/network/helper/world.h"

namespace blastcell::network::helper {

class PassivePorts;
class Tls;

// What all conversations of one guest share.
struct Facilities {
  World& world;
  Tls& tls;
  PassivePorts& passive_ports;
};

// One TCP connection of the guest, served by one thread.
struct Conversation : Flow {
  Conversation(const Facilities& facilities, const Endpoint& guest, const Endpoint& target,
               Transport& transport)
      : Flow(facilities.world, guest, target), facilities(facilities), stream(transport) {}

  // Plays the server's side of a TLS handshake. A failure is recorded.
  bool StartTls();

  const Facilities& facilities;
  Stream stream;
  bool tls = false;
  std::string server_name;
  bool tunnel = false;  // Set by a service that has acted as a proxy: another protocol follows.
  uint64_t offers_seen = world.offers;  // When the client last spoke, or was offered a command.
};

// Chooses a service, by the rule if there is one, and plays it to the end.
void Converse(Conversation& conversation, const PortRule* rule);
// Records the connection, then fakes, refuses or relays it.
void Serve(const Facilities& facilities, const Endpoint& guest, const Endpoint& target,
           SocketTransport& socket);

}  // namespace blastcell::network::helper

#pragma once
#include <functional>
#include <map>

#include "engine/network/helper/datagrams.h"

namespace blastcell::network::helper {

// What a raw socket receives or sends: an IP packet's addresses and payload.
struct RawPacket {
  SocketRole role = kRawUdp;
  Address from, to;
  std::string bytes;
};

// Answers all that is not a TCP conversation: UDP, echo requests, and first packets at the gate.
class Packets {
 public:
  explicit Packets(World& world) : world_(world), datagrams_(world) {}
  std::optional<RawPacket> Answer(const RawPacket& packet);  // With its checksum filled in.

 private:
  std::optional<RawPacket> AnswerUdp(const RawPacket& packet);
  std::optional<RawPacket> AnswerEcho(const RawPacket& packet);
  std::optional<RawPacket> Judge(const RawPacket& packet);

  World& world_;
  Datagrams datagrams_;
  std::map<std::pair<Address, uint16_t>, Receipt> pings_;
};

}  // namespace blastcell::network::helper

#include "engine/network/helper/packets.h"

#include <netinet/in.h>
#include <netinet/tcp.h>

#include "engine/network/helper/bytes.h"

namespace blastcell::network::helper {
namespace {

using namespace std::string_literals;
constexpr size_t kMaxPings = 4096;

// RFC 1071.
std::string Checksum(std::string bytes) {
  if (bytes.size() % 2 != 0) bytes += '\0';
  uint64_t sum = 0;
  for (Cursor cursor(bytes); !cursor.rest().empty();) sum += cursor.Number(2);
  while (sum > 0xffff) sum = (sum & 0xffff) + (sum >> 16);
  return BigEndian(sum == 0xffff ? sum : ~sum, 2);
}

// Fills in the checksum. The one that a guest sent may have been left to offloading.
RawPacket Sealed(RawPacket packet) {
  const auto [protocol, offset] =
      packet.role == kRawIcmp  ? std::pair<int, size_t>(IPPROTO_ICMPV6, 2)
      : packet.role == kRawUdp ? std::pair<int, size_t>(IPPROTO_UDP, 6)
                               : std::pair<int, size_t>(IPPROTO_TCP, 16);
  // The pseudo-headers of IPv4 and IPv6 add up alike. ICMP for IPv4 has none.
  std::string pseudo = Cat(packet.from.raw(), packet.to.raw(), BigEndian(protocol, 2),
                           BigEndian(packet.bytes.size(), 4));
  if (packet.role == kRawIcmp && !packet.to.v6) pseudo.clear();
  packet.bytes.replace(offset, 2, "\0\0"s);
  packet.bytes.replace(offset, 2, Checksum(pseudo + packet.bytes));
  return packet;
}

// "Port unreachable" quotes the datagram, whose IP header is made again here.
RawPacket Unreachable(const RawPacket& udp) {
  const std::string addresses = Cat(udp.from.raw(), udp.to.raw());
  const std::string header =
      udp.to.v6 ? Cat("\x01\x04\0\0\0\0\0\0\x60\0\0\0"s, BigEndian(udp.bytes.size(), 2), "\x11\x40")
                : Cat("\x03\x03\0\0\0\0\0\0\x45\0"s, BigEndian(udp.bytes.size() + 20, 2),
                      "\0\0\0\0\x40\x11\0\0"s);
  return Sealed({kRawIcmp, udp.to, udp.from, Cat(header, addresses, udp.bytes.substr(0, 8))});
}

}  // namespace

std::optional<RawPacket> Packets::Answer(const RawPacket& packet) {
  // The kernel also hands us our own broadcasts.
  if (packet.bytes.size() < 8 || IsGateway(packet.from)) return std::nullopt;
  if (packet.role == kRawUdp) return AnswerUdp(packet);
  return packet.role == kRawIcmp ? AnswerEcho(packet) : Judge(packet);
}

std::optional<RawPacket> Packets::AnswerUdp(const RawPacket& packet) {
  Cursor cursor(packet.bytes);
  const Endpoint guest{packet.from, static_cast<uint16_t>(cursor.Number(2))};
  const Endpoint target{packet.to, static_cast<uint16_t>(cursor.Number(2))};
  cursor.Take(4);
  const auto [refused, reply, from, to] = datagrams_.Handle(guest, target, cursor.rest());
  if (refused) return Unreachable(packet);
  if (!reply) return std::nullopt;
  return Sealed({kRawUdp, from.address, to.address,
                 Cat(BigEndian(from.port, 2), BigEndian(to.port, 2),
                     BigEndian(reply->size() + 8, 2), "\0\0"s, *reply)});
}

std::optional<RawPacket> Packets::AnswerEcho(const RawPacket& packet) {
  Cursor cursor(packet.bytes);
  if (cursor.Number(1) != (packet.to.v6 ? 128 : 8)) return std::nullopt;
  cursor.Take(3);
  const std::string_view rest = cursor.rest();
  const uint16_t identifier = cursor.Number(2);
  const Plan plan = world_.Decide("icmp", {packet.to});
  if (pings_.size() == kMaxPings) pings_.clear();
  const auto [ping, is_new] = pings_.try_emplace({packet.to, identifier});
  if (is_new) {
    Flow flow(world_, {packet.from, identifier}, {packet.to});
    flow.Record(model::Transport::kIcmp, plan, "echo");
    ping->second = flow.receipt;
  }
  ping->second.Append(kDataBody, rest.substr(4));
  if (plan.action == Plan::Action::kRefuse) return std::nullopt;
  return Sealed(
      {kRawIcmp, packet.to, packet.from, Cat(packet.to.v6 ? '\x81' : '\0', "\0\0\0"s, rest)});
}

std::optional<RawPacket> Packets::Judge(const RawPacket& packet) {
  if (packet.bytes.size() < sizeof(tcphdr)) return std::nullopt;
  Cursor cursor(packet.bytes);
  const Endpoint guest{packet.from, static_cast<uint16_t>(cursor.Number(2))};
  const Endpoint target{packet.to, static_cast<uint16_t>(cursor.Number(2))};
  const uint32_t sequence = cursor.Number(4);
  const Plan plan = world_.Decide("tcp", target);
  if (plan.action != Plan::Action::kRefuse)
    return Sealed({kRawLocal, packet.from, packet.to, packet.bytes});
  Flow(world_, guest, target).Record(model::Transport::kTcp, plan);
  return Sealed({kRawTcp, packet.to, packet.from,
                 Cat(BigEndian(target.port, 2), BigEndian(guest.port, 2), BigEndian(0, 4),
                     BigEndian(sequence + 1, 4), '\x50', static_cast<char>(TH_RST | TH_ACK),
                     BigEndian(0, 6))});
}

}  // namespace blastcell::network::helper

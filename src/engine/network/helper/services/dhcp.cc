// Leases the guest's one address to whoever asks (RFC 2131).
#include "engine/network/helper/bytes.h"
#include "engine/network/helper/services/services.h"
#include "engine/network/internet.h"

namespace blastcell::network::helper {
namespace {

constexpr size_t kFixedBytes = 236;
constexpr std::string_view kMagic = "\x63\x82\x53\x63";
enum Option {
  kMask = 1,
  kRouter = 3,
  kResolver = 6,
  kHostName = 12,
  kRequested = 50,
  kLease = 51,
  kType = 53,
  kServer = 54,
  kVendor = 60,
  kEnd = 255
};
enum DhcpMessage { kDiscover = 1, kOffer, kRequest, kDecline, kAck, kNak, kRelease, kInform };

std::string Encode(Option option, std::string_view value) {
  return Cat(BigEndian(option << 8 | value.size(), 2), value);
}

}  // namespace

bool LooksLikeDhcp(std::string_view first) {
  return first.size() > kFixedBytes && first[0] == 1 &&
         first.substr(kFixedBytes).starts_with(kMagic);
}

Reply AnswerDhcp(Exchange& exchange, std::string_view payload) {
  std::map<uint32_t, std::string_view> options;
  for (Cursor cursor(payload.substr(kFixedBytes + kMagic.size())); !cursor.rest().empty();) {
    const uint32_t option = cursor.Number(1);
    if (option == kEnd) break;
    if (option != 0) options[option] = cursor.Take(cursor.Number(1));
  }
  const uint32_t type = Cursor(options[kType]).Number(1);
  if (type != kDiscover && type != kRequest && type != kInform) return std::nullopt;
  exchange.NoteMessage("dhcp",
                       type == kDiscover  ? "discover"
                       : type == kRequest ? "request"
                                          : "inform",
                       Cat("hostname=", options[kHostName], " vendor=", options[kVendor]));

  const std::string guest(Address::Parse(kGuestAddress)->raw());
  const std::string gateway(Address::Parse(kGatewayAddress)->raw());
  const bool wants_another =
      type == kRequest && !options[kRequested].empty() && options[kRequested] != guest;
  std::string reply(payload.substr(0, 44));  // Up to the client's hardware address.
  reply[0] = 2;
  if (!wants_another && type != kInform) reply.replace(16, 4, guest);
  reply.resize(kFixedBytes);
  reply += Cat(kMagic,
               Encode(kType, BigEndian(wants_another       ? kNak
                                       : type == kDiscover ? kOffer
                                                           : kAck,
                                       1)),
               Encode(kServer, gateway));
  if (!wants_another) {
    reply += Cat(Encode(kLease, BigEndian(86400, 4)), Encode(kMask, BigEndian(0xffffff00, 4)),
                 Encode(kRouter, gateway), Encode(kResolver, gateway));
  }
  reply += static_cast<char>(kEnd);
  reply.resize(300);  // The least that BOOTP allows.
  return reply;
}

}  // namespace blastcell::network::helper

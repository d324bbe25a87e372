#pragma once
#include <cstdint>
#include <string>
#include <vector>

#include "engine/network/address.h"

// What the server, the set-up program and the helper say to each other: one message of
// base/wire.h in each packet of a SOCK_SEQPACKET socket.
namespace blastcell::network {

inline constexpr int kControlFd = 3;
inline constexpr size_t kMaxMessageBytes = 48 << 10;
inline constexpr size_t kMaxTextBytes = 8 << 10;
inline constexpr size_t kMaxConversations = 256;  // Open TCP connections of one guest.

// The set-up program answers each step with kSetupDone and descriptors, or with an error's text.
inline constexpr char kSetupDone[] = "done";
// The helper's sockets follow kControlFd in this order: for IPv4, then for IPv6 if the host has it.
//
// The kernel completes a handshake before a listener sees it, which is too late for a refusal. So
// while kGate listens, it swallows the first packet of every connection. The helper reads a copy
// from kRawTcp, and answers with a reset or sends it on to kListener through kRawLocal.
enum SocketRole { kListener, kRawTcp, kRawUdp, kRawIcmp, kRawLocal, kGate, kSocketRoles };

// One list of the report. Its fields are the members of its entries in model/traffic.h.
enum class Kind : uint8_t {
  kDns,
  kConnection,
  kHttp,
  kSmtp,
  kIrc,
  kTlsFailure,
  kCredential,
  kTransfer,
  kMessage,
  kQuery,
  kSecondStage,
  kEgress,  // Only the server writes these.
  kCount,
};

// Made by engine/network/fields.h.
struct Field {
  std::string name;
  std::string value;  // A number, a flag or an enumerator is in decimal.
  void Fields(auto& field) { field(name, value); }
};

// What the helper had to leave out.
enum class Cut : uint8_t { kConversations, kNames, kPackets, kFailure, kCount };

// From the helper, and so hostile.
struct Notice {
  enum class Type : uint8_t {
    kReady,
    kReceipt,      // Starts the entry `id`, or adds to it.
    kKeyLog,       // `text` is a line of the TLS key log.
    kCut,          // `id` is a Cut.
    kDone,         // The order `ticket` has been carried out.
    kCertificate,  // Asks for one for the host `text`.
    kTrustStore,   // Asks for the host's trusted certificates, as a file.
    kConnect,      // Asks for a socket to `text` and `port`, for the connection `id`.
  };
  Type type = Type::kReady;
  uint64_t id = 0;
  Kind kind = Kind::kCount;
  std::vector<Field> fields;
  std::string text;
  uint16_t port = 0;
  uint64_t ticket = 0;
  void Fields(auto& field) { field(type, id, kind, fields, text, port, ticket); }
};

// A destination that is treated specially.
struct Route {
  enum class Type : uint8_t { kAllowed, kPeer, kCallback };
  Type type = Type::kAllowed;
  std::string host;   // A pattern.
  uint16_t port = 0;  // 0: any.
  [[nodiscard]] bool Covers(std::string_view to_host, uint16_t to_port) const {
    return (port == 0 || port == to_port) && Matches(host, to_host);
  }
  void Fields(auto& field) { field(type, host, port); }
};

// From the server.
struct Order {
  enum class Type : uint8_t {
    kStart,   // With the encoded Script as a file, if there is one.
    kRoutes,  // Replaces the routes.
    kSettle,  // Report all that has reached you.
    kAnswer,  // To the notice `ticket`: `text` or a descriptor, and neither for a refusal.
    kMark,    // As Link::MarkAnswers.
    kOffer,   // As Link::OfferCommands.
    kClock,   // Replaces the clock's offset.
  };
  Type type = Type::kStart;
  uint64_t ticket = 0;
  bool fake = true;
  bool inspect_allowed = true;
  int64_t clock_offset_ms = 0;
  std::vector<Route> routes;
  std::string text;
  void Fields(auto& field) {
    field(type, ticket, fake, inspect_allowed, clock_offset_ms, routes, text);
  }
};

}  // namespace blastcell::network

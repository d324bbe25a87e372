#pragma once
#include <sys/socket.h>

#include <array>
#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

// Addresses and host names, for the server and the helper alike.
namespace blastcell::network {

struct Address {
  bool v6 = false;
  std::array<uint8_t, 16> bytes{};  // IPv4 takes the first four.

  // Only the standard spellings: a dotted quad, or IPv6 with no brackets and no zone.
  static std::optional<Address> Parse(std::string_view text);
  static Address FromBytes(std::string_view raw);  // 4 or 16 bytes.
  [[nodiscard]] std::string_view raw() const {
    return {reinterpret_cast<const char*>(bytes.data()), v6 ? 16U : 4U};
  }
  [[nodiscard]] int family() const { return v6 ? AF_INET6 : AF_INET; }
  [[nodiscard]] uint32_t Tail() const;  // The last 32 bits.
  [[nodiscard]] std::string ToString() const;
  auto operator<=>(const Address&) const = default;
};

struct Range {
  Address base;
  int bits = 0;
  static std::optional<Range> Parse(std::string_view cidr);  // A bare address is a range of one.
  [[nodiscard]] bool Contains(const Address& address) const;
};

// Room for a socket address of either family.
struct SocketAddress {
  sockaddr_storage storage{};
  socklen_t size = sizeof storage;
  sockaddr* get() { return reinterpret_cast<sockaddr*>(&storage); }
};

struct Endpoint {
  Address address;
  uint16_t port = 0;
  static Endpoint From(const sockaddr* address);
  [[nodiscard]] SocketAddress ToSocket() const;
  auto operator<=>(const Endpoint&) const = default;
};

// The fake internet gives names addresses in 198.18.0.0/15, and the same 32 bits behind
// 2001:db8:bc::/96. Both are reserved, so no report ever points at somebody's real host.
inline constexpr uint32_t kMadeUpCount = 1 << 17;
Address MadeUpAddress(uint32_t index, bool v6);
std::optional<uint32_t> MadeUpIndex(const Address& address);
bool IsGateway(const Address& address);

// Up to 253 letters, digits, hyphens and underscores, in labels of 1 to 63.
bool IsHostName(std::string_view text);
// Lower case with no final dot; an address, with or without brackets, in its standard spelling.
std::string CanonicalHost(std::string_view text);
// Whether the whole text fits a pattern in which `*` stands for any run of characters.
bool Matches(std::string_view pattern, std::string_view text);

}  // namespace blastcell::network

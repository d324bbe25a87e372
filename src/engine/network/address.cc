#include "engine/network/address.h"

#include <arpa/inet.h>

#include <algorithm>
#include <cstring>

#include "base/text.h"
#include "engine/network/internet.h"

namespace blastcell::network {
namespace {

constexpr uint32_t kMadeUpBase = 0xc6120000;
constexpr std::array<uint8_t, 16> kMadeUpPrefix6 = {0x20, 0x01, 0x0d, 0xb8, 0x00, 0xbc};

}  // namespace

std::optional<Address> Address::Parse(std::string_view text) {
  if (text.find('\0') != std::string_view::npos) return std::nullopt;
  Address address{.v6 = text.find(':') != std::string_view::npos};
  if (inet_pton(address.family(), std::string(text).c_str(), address.bytes.data()) != 1) {
    return std::nullopt;
  }
  return address;
}

Address Address::FromBytes(std::string_view raw) {
  Address address{.v6 = raw.size() == 16};
  raw.copy(reinterpret_cast<char*>(address.bytes.data()), address.bytes.size());
  return address;
}

uint32_t Address::Tail() const {
  uint32_t tail = 0;
  std::memcpy(&tail, &bytes[v6 ? 12 : 0], sizeof tail);
  return ntohl(tail);
}

std::string Address::ToString() const {
  char text[INET6_ADDRSTRLEN];
  return inet_ntop(family(), bytes.data(), text, sizeof text);
}

std::optional<Range> Range::Parse(std::string_view cidr) {
  const size_t slash = cidr.find('/');
  const auto base = Address::Parse(cidr.substr(0, slash));
  if (!base) return std::nullopt;
  const int64_t most = base->v6 ? 128 : 32;
  const auto bits = slash == std::string_view::npos ? most : ParseInteger(cidr.substr(slash + 1));
  if (!bits || *bits < 0 || *bits > most) return std::nullopt;
  return Range{*base, static_cast<int>(*bits)};
}

bool Range::Contains(const Address& address) const {
  if (address.v6 != base.v6) return false;
  for (int bit = 0; bit < bits; ++bit) {
    if (((address.bytes[bit / 8] ^ base.bytes[bit / 8]) & (0x80 >> bit % 8)) != 0) return false;
  }
  return true;
}

Endpoint Endpoint::From(const sockaddr* address) {
  if (address->sa_family == AF_INET6) {
    const auto* six = reinterpret_cast<const sockaddr_in6*>(address);
    return {Address::FromBytes(BytesOf(six->sin6_addr)), ntohs(six->sin6_port)};
  }
  const auto* four = reinterpret_cast<const sockaddr_in*>(address);
  return {Address::FromBytes(BytesOf(four->sin_addr)), ntohs(four->sin_port)};
}

SocketAddress Endpoint::ToSocket() const {
  SocketAddress result;
  if (address.v6) {
    sockaddr_in6 six{.sin6_family = AF_INET6, .sin6_port = htons(port)};
    std::memcpy(&six.sin6_addr, address.bytes.data(), sizeof six.sin6_addr);
    std::memcpy(&result.storage, &six, result.size = sizeof six);
  } else {
    sockaddr_in four{.sin_family = AF_INET, .sin_port = htons(port)};
    std::memcpy(&four.sin_addr, address.bytes.data(), sizeof four.sin_addr);
    std::memcpy(&result.storage, &four, result.size = sizeof four);
  }
  return result;
}

Address MadeUpAddress(uint32_t index, bool v6) {
  Address address{.v6 = v6};
  if (v6) address.bytes = kMadeUpPrefix6;
  const uint32_t tail = htonl(kMadeUpBase + index);
  std::memcpy(&address.bytes[v6 ? 12 : 0], &tail, sizeof tail);
  return address;
}

std::optional<uint32_t> MadeUpIndex(const Address& address) {
  const uint32_t index = address.Tail() - kMadeUpBase;
  if (index >= kMadeUpCount || MadeUpAddress(index, address.v6) != address) return std::nullopt;
  return index;
}

bool IsGateway(const Address& address) {
  return address == Address::Parse(address.v6 ? kGatewayAddress6 : kGatewayAddress);
}

bool IsHostName(std::string_view text) {
  const auto plain = [](unsigned char c) { return std::isalnum(c) != 0 || c == '-' || c == '_'; };
  return text.size() <= 253 && std::ranges::all_of(Split(text, '.'), [&](const auto& label) {
           return !label.empty() && label.size() <= 63 && std::ranges::all_of(label, plain);
         });
}

std::string CanonicalHost(std::string_view text) {
  const bool bracketed = text.starts_with('[') && text.ends_with(']');
  if (const auto address = Address::Parse(bracketed ? text.substr(1, text.size() - 2) : text)) {
    return address->ToString();
  }
  if (text.size() > 1 && text.ends_with('.')) text.remove_suffix(1);
  return Lower(text);
}

bool Matches(std::string_view pattern, std::string_view text) {
  const size_t first = pattern.find('*');
  if (first == std::string_view::npos) return pattern == text;
  if (!text.starts_with(pattern.substr(0, first))) return false;
  text.remove_prefix(first);
  pattern.remove_prefix(first + 1);
  for (size_t star = 0; (star = pattern.find('*')) != std::string_view::npos;) {
    const size_t found = text.find(pattern.substr(0, star));
    if (found == std::string_view::npos) return false;
    text.remove_prefix(found + star);
    pattern.remove_prefix(star + 1);
  }
  return text.ends_with(pattern);
}

}  // namespace blastcell::network

#include "engine/network/egress.h"

#include <ifaddrs.h>
#include <netdb.h>

#include <algorithm>

#include "base/text.h"

namespace blastcell::network {
namespace {

struct Reserved {
  const char* cidr;
  const char* what;
  bool may_open;  // By the operator.
};

// The first match decides.
constexpr Reserved kReserved[] = {
    {"169.254.0.0/16", "a link-local or metadata address", false},
    {"100.100.100.200", "a metadata address", false},     // Alibaba
    {"168.63.129.16", "a metadata address", false},       // Azure
    {"192.0.0.192", "a metadata address", false},         // Oracle
    {"fd00:ec2::/32", "a metadata address", false},       // AWS
    {"fd20:ce::254", "a metadata address", false},        // Google
    {"fd00:c1::a9fe:a9fe", "a metadata address", false},  // Oracle
    {"fd00:a9fe:a9fe::1", "a metadata address", false},   // Akamai
    {"fd00:42::42", "a metadata address", false},         // Scaleway
    {"fe80::/10", "a link-local address", false},
    {"0.0.0.0/8", "an unspecified address", false},
    {"224.0.0.0/3", "a multicast or reserved address", false},
    {"ff00::/8", "a multicast address", false},
    {"2001::/32", "a Teredo address", false},
    {"127.0.0.0/8", "a loopback address", true},
    {"::1", "a loopback address", true},
    {"10.0.0.0/8", "a private address", true},
    {"100.64.0.0/10", "a private address", true},
    {"172.16.0.0/12", "a private address", true},
    {"192.0.0.0/24", "a private address", true},
    {"192.168.0.0/16", "a private address", true},
    {"198.18.0.0/15", "a private address", true},
    {"fc00::/7", "a private address", true},
    {"fec0::/10", "a private address", true},
    {"::/3", "a reserved address", false},
    {"4000::/2", "a reserved address", false},
    {"8000::/1", "a reserved address", false},
};

// The IPv4 address that a mapped, NAT64 or 6to4 address leads to; otherwise the address itself.
Address Unwrap(const Address& address) {
  constexpr std::pair<const char*, size_t> kWrappers[] = {
      {"::ffff:0:0/96", 12}, {"64:ff9b::/96", 12}, {"2002::/16", 2}};
  for (const auto& [cidr, offset] : kWrappers) {
    if (Range::Parse(cidr)->Contains(address)) {
      return Address::FromBytes(address.raw().substr(offset, 4));
    }
  }
  return address;
}

Expected<Route> ParseAllowed(std::string_view entry) {
  const size_t colon = entry.rfind(':');
  const std::string_view host = entry.substr(0, colon);
  if (colon == std::string_view::npos || entry.find('/') != std::string_view::npos ||
      (host.find(':') != std::string_view::npos && !host.ends_with(']'))) {
    return Fail(Fault::kBadInput, "write it as HOST:PORT, or [ADDRESS]:PORT for IPv6");
  }
  const int64_t port = ParseInteger(entry.substr(colon + 1)).value_or(0);
  if (port < 1 || port > 65535) return Fail(Fault::kBadInput, "the port must be from 1 to 65535");
  std::string pattern = TRY(ParseHostPattern(host));
  return Route{Route::Type::kAllowed, std::move(pattern), static_cast<uint16_t>(port)};
}

}  // namespace

Expected<std::string> ParseHostPattern(std::string_view text) {
  std::string host = CanonicalHost(Trim(text));
  if (Address::Parse(host) || IsHostName(host)) return host;
  // A wildcard that ended in a number would match addresses.
  if (host.starts_with("*.") && IsHostName(host.substr(2)) &&
      !ParseInteger(Split(host, '.').back()))
    return host;
  return Fail(Fault::kBadInput, "\"", Printable(text.substr(0, 300)),
              "\" is not a host name, \"*.name\" or an address");
}

Expected<std::vector<Route>> ParseAllowlist(const std::vector<std::string>& entries) {
  if (entries.size() > kMaxAllowed) {
    return Fail(Fault::kBadInput, "an allowlist holds at most ", kMaxAllowed, " entries");
  }
  std::vector<Route> routes;
  for (const std::string& entry : entries) {
    auto route = ParseAllowed(Trim(entry));
    if (!route) return Within(Cat("cannot allow ", Printable(entry.substr(0, 300))), route.error());
    routes.push_back(std::move(*route));
  }
  return routes;
}

Expected<EgressPolicy> EgressPolicy::Create(const Policy& policy) {
  EgressPolicy result;
  for (const std::string& cidr : policy.open_ranges) {
    const auto range = Range::Parse(Trim(cidr));
    if (!range) {
      return Fail(Fault::kBadInput, "\"", Printable(cidr), "\" is not a range such as 10.1.0.0/16");
    }
    result.open_.push_back(*range);
  }
  return result;
}

Status EgressPolicy::Check(const std::vector<Address>& resolved,
                           const std::vector<Address>& own) const {
  for (const Address& address : resolved) TRY(CheckOne(address, own));
  return {};
}

Status EgressPolicy::CheckOne(const Address& address, const std::vector<Address>& own) const {
  const Address real = Unwrap(address);
  const auto* found = std::ranges::find_if(
      kReserved, [&](const Reserved& entry) { return Range::Parse(entry.cidr)->Contains(real); });
  const bool is_reserved = found != std::end(kReserved);
  if (!is_reserved && std::ranges::count(own, real) + std::ranges::count(own, address) == 0)
    return {};
  const Reserved reserved = is_reserved ? *found : Reserved{"", "an address of this host", true};
  if (reserved.may_open &&
      std::ranges::any_of(open_, [&](const Range& range) { return range.Contains(real); })) {
    return {};
  }
  return Fail(Fault::kBadInput, real.ToString(), " is ", reserved.what,
              reserved.may_open ? ", which only the server's settings can open" : "");
}

Expected<std::vector<Address>> Resolve(const std::string& host) {
  const addrinfo hints{.ai_socktype = SOCK_STREAM};
  addrinfo* list = nullptr;
  if (const int code = getaddrinfo(host.c_str(), nullptr, &hints, &list); code != 0) {
    return Fail(Fault::kNotFound, "cannot resolve ", host, ": ", gai_strerror(code));
  }
  std::vector<Address> addresses;
  for (const addrinfo* entry = list; entry != nullptr; entry = entry->ai_next) {
    addresses.push_back(Endpoint::From(entry->ai_addr).address);
  }
  freeaddrinfo(list);
  return addresses;
}

Expected<std::vector<Address>> OwnAddresses() {
  ifaddrs* list = nullptr;
  if (getifaddrs(&list) != 0) return FailErrno("cannot list this host's addresses");
  std::vector<Address> addresses;
  for (const ifaddrs* entry = list; entry != nullptr; entry = entry->ifa_next) {
    const int family = entry->ifa_addr != nullptr ? entry->ifa_addr->sa_family : AF_UNSPEC;
    if (family == AF_INET || family == AF_INET6) {
      addresses.push_back(Endpoint::From(entry->ifa_addr).address);
    }
  }
  freeifaddrs(list);
  return addresses;
}

}  // namespace blastcell::network

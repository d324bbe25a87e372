#pragma once
#include <functional>
#include <string>
#include <vector>

#include "engine/network/internet.h"
#include "engine/network/protocol.h"

// The policy for the only way out. Nothing here opens a socket.
namespace blastcell::network {

inline constexpr size_t kMaxAllowed = 64;

// A name, "*.name" or an address as people write it, as a pattern for a Route.
Expected<std::string> ParseHostPattern(std::string_view text);
Expected<std::vector<Route>> ParseAllowlist(const std::vector<std::string>& entries);

class EgressPolicy {
 public:
  static Expected<EgressPolicy> Create(const Policy& policy);
  // Succeeds if the server may connect to every address that a name has just resolved to, and
  // otherwise says why not. `own` are the addresses of this host, which count as private.
  [[nodiscard]] Status Check(const std::vector<Address>& resolved,
                             const std::vector<Address>& own) const;

 private:
  [[nodiscard]] Status CheckOne(const Address& address, const std::vector<Address>& own) const;

  std::vector<Range> open_;
};

// What a host stands for, in any spelling that the system's resolver takes.
Expected<std::vector<Address>> Resolve(const std::string& host);
Expected<std::vector<Address>> OwnAddresses();

}  // namespace blastcell::network

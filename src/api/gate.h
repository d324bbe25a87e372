#pragma once
#include <optional>
#include <string>
#include <vector>

#include "api/call.h"
#include "api/keys.h"
#include "api/rate_limiter.h"

namespace blastcell::api {

struct Peer {
  bool local = false;  // The state folder's owner, on the Unix socket: an admin without a key.
  std::string address;
};

// How an API server names its caller to a worker: "ROLE NAME". It counts only from a local peer,
// whose rights it can only lower.
inline constexpr char kCallerHeader[] = "blastcell-caller";

// Whether a Host header is an IP address, localhost or one of `names`. Any other name may be an
// attacker's, pointed at us to get a browser past the same-origin rule.
bool HostIsOurs(std::string_view header, const std::vector<std::string>& names);

// Decides who may make a call. Thread-safe.
class Gate {
 public:
  static constexpr double kKeylessPerSecond = 50;  // For each address.

  struct Decision {
    Caller caller;
    int status = 0;  // Not 0: refused, with these words.
    std::string code;
    std::string message;
  };

  Gate(Keys& keys, double calls_per_second, std::vector<std::string> host_names)
      : keys_(keys), keyed_(calls_per_second), host_names_(std::move(host_names)) {}
  Decision Decide(const Call& call, const Peer& peer, Role needed);

 private:
  Keys& keys_;
  RateLimiter keyed_;
  RateLimiter keyless_{kKeylessPerSecond};
  std::vector<std::string> host_names_;
};

}  // namespace blastcell::api

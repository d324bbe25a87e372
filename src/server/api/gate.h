#pragma once
#include <optional>
#include <string>
#include <vector>

#include "server/api/keys.h"
#include "server/api/origin.h"
#include "server/api/rate_limiter.h"
#include "server/api/router.h"

namespace blastcell::api {

// How an API server names its caller to a worker: "ROLE NAME KEY-ID". It counts only from a local
// peer, whose rights it can only lower.
inline constexpr char kCallerHeader[] = "blastcell-caller";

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

  Gate(const Router& router, Keys& keys, double calls_per_second,
       std::vector<std::string> host_names)
      : router_(router),
        keys_(keys),
        keyed_(calls_per_second),
        host_names_(std::move(host_names)) {}
  Decision Decide(const Call& call, const Route& route);

 private:
  std::optional<Key> KeyOf(const Call& call, const Route& route);

  const Router& router_;
  Keys& keys_;
  RateLimiter keyed_;
  // Apart, so that refusals do not use up the routes that need no key.
  RateLimiter public_{kKeylessPerSecond};
  RateLimiter refused_{kKeylessPerSecond};
  std::vector<std::string> host_names_;
};

}  // namespace blastcell::api

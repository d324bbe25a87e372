#pragma once
#include <map>
#include <mutex>
#include <string>

#include "base/clock.h"

namespace blastcell::api {

// A token bucket for each caller, which holds two seconds' worth. Thread-safe.
class RateLimiter {
 public:
  explicit RateLimiter(double per_second) : per_second_(per_second) {}
  bool Admit(const std::string& caller, Deadline now = Now());

 private:
  double per_second_;
  std::mutex mutex_;
  std::map<std::string, Deadline> full_at_;  // When each bucket will have refilled.
};

}  // namespace blastcell::api

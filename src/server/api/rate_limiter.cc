#include "server/api/rate_limiter.h"

#include <algorithm>

namespace blastcell::api {

bool RateLimiter::Admit(const std::string& caller, Deadline now) {
  const std::lock_guard lock(mutex_);
  if (full_at_.size() > 10'000) {
    std::erase_if(full_at_, [&](const auto& entry) { return entry.second <= now; });
  }
  const std::chrono::nanoseconds cost(static_cast<int64_t>(1e9 / per_second_));
  Deadline& full_at = full_at_[caller];
  const Deadline after = std::max(full_at, now) + cost;
  if (after > now + 2s) return false;
  full_at = after;
  return true;
}

}  // namespace blastcell::api

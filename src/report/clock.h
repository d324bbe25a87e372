#pragma once
#include <cstdint>
#include <string>

#include "sandbox/sandbox.h"

namespace blastcell::report {

// A job's `clock` option: what time it is in the guest, and on its fake internet.
struct Clock {
  enum class Policy { kNow, kBaked, kDate };
  Policy policy = Policy::kNow;
  int64_t date = 0;  // For kDate.

  // Reads "now" (the default), "baked" or a date from 1971 to 2099; kBadInput otherwise.
  static Expected<Clock> FromOptions(const Json& options);
  // Sets `options.clock` and `options.network.clock_offset_ms`, so call it after setting the
  // network. Returns what AddEnvironment should record: {"clock_policy", "clock_start"}.
  Json Apply(const sandbox::SnapshotInfo& from, sandbox::Options& options) const;
};

}  // namespace blastcell::report

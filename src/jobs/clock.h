#pragma once
#include <cstdint>
#include <string>

#include "base/json_fwd.h"
#include "engine/sandbox/sandbox.h"

namespace blastcell::jobs {

// A job's `clock` option: what time it is in the guest, and on its fake internet.
struct Clock {
  using Policy = model::ClockPolicy;
  Policy policy = Policy::kNow;
  int64_t date = 0;  // For kDate.

  // Reads "now" (the default), "baked" or a date from 1971 to 2099; kBadInput otherwise.
  static Expected<Clock> Parse(std::string_view option);
  static Expected<Clock> FromOptions(const Json& options);
  // Sets `options.clock` and `options.network.clock_offset_ms`, so call it after setting the
  // network. Returns the `clock_policy` and `clock_start` for the report.
  model::Environment Apply(const sandbox::SnapshotInfo& from, sandbox::Options& options) const;
};

}  // namespace blastcell::jobs

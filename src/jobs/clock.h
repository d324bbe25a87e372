#pragma once
#include <cstdint>
#include <string_view>

#include "base/expected.h"
#include "model/environment.h"

namespace blastcell::jobs {

// A job's `clock` option: what time it is in the guest, and on its fake internet.
struct Clock {
  using Policy = model::ClockPolicy;
  Policy policy = Policy::kNow;
  int64_t date = 0;  // For kDate.

  // Reads "now", "baked" or a date from 1971 to 2099; kBadInput otherwise.
  static Expected<Clock> Parse(std::string_view option);
};

}  // namespace blastcell::jobs

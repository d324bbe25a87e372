#pragma once
#include <optional>
#include <string>
#include <vector>

#include "base/json_fwd.h"
#include "jobs/detonate/helpers/messages.h"
#include "jobs/detonate/watch.h"

namespace blastcell::detonate {

// A reason why the sample may not have shown what it can do.
struct Doubt {
  std::string reason;
  std::string suggestion;
  bool starved = false;  // The lab did not keep up, so another run may well do better.
};

std::vector<Doubt> FindDoubts(const Identity& identity, const Run& run, const Activity& activity,
                              const WatchSettings& settings);
// Sets `verdict`, `reasons` and `suggestions` from the report's `signatures` and `status`.
void Judge(Json& report, const std::vector<Doubt>& doubts);

}  // namespace blastcell::detonate

#pragma once
#include <vector>

#include "base/json_fwd.h"
#include "network/protocol.h"

namespace blastcell::network {

inline constexpr size_t kMaxCallbacks = 32;

// The report's `callbacks`: for each, which of the report's lookups and connections reached it.
Json MatchCallbacks(const std::vector<Route>& callbacks, const Json& report);

}  // namespace blastcell::network

#pragma once
#include <vector>

#include "engine/network/protocol.h"
#include "model/traffic.h"

namespace blastcell::network {

inline constexpr size_t kMaxCallbacks = 32;

// The report's `callbacks`: for each, which of the report's lookups and connections reached it.
std::vector<model::CallbackRecord> MatchCallbacks(const std::vector<Route>& callbacks,
                                                  const model::Traffic& traffic);

}  // namespace blastcell::network

#pragma once
#include <string>
#include <vector>

#include "base/json_fwd.h"

namespace blastcell::replay {

// What a report of any kind says, without what must differ between two runs (times, ids, process
// numbers, source ports). Sorted lines such as "files: created /tmp/a".
std::vector<std::string> FactsOf(const Json& report);

}  // namespace blastcell::replay

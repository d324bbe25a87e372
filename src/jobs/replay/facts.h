#pragma once
#include <string>
#include <vector>

#include "base/expected.h"
#include "base/json_fwd.h"

// What a report says, without what must differ between two runs (times, ids, process numbers,
// source ports), as sorted lines such as "files: change=created path=/tmp/a".
namespace blastcell::replay {

// All of a report, with the reports within it. One of an unknown shape is kBadInput.
Expected<std::vector<std::string>> FactsOf(const Json& report);

// Only what the sample did in a detonation's own run.
std::vector<std::string> BehaviourOf(const Json& report);

}  // namespace blastcell::replay

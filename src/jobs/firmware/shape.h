#pragma once
#include <string>

#include "base/expected.h"
#include "base/json_fwd.h"

namespace blastcell::firmware {

inline constexpr size_t kMaxTextBytes = 20 << 10;  // A longest path, with every byte spelled out.
inline constexpr size_t kMaxListItems = 20000;

// Checks JSON from a guest against an example, and returns only what the example has. An object
// must have every member; a list's example holds one item; 0 stands for an integer from 0 up, 0.5
// for any number and "" for a text. Where the example is -1 or "?", null is allowed as well.
Expected<Json> Conform(const Json& value, const Json& example, const std::string& name);

}  // namespace blastcell::firmware

#pragma once
#include <string_view>

#include "base/expected.h"
#include "base/json_fwd.h"

namespace blastcell::firmware {

// Both give lists of {"name", "change": "added", "removed" or "changed", "a", "b"}, by name.
// `a` and `b` describe each side in a few words, and are null for the side that lacks the item.

// From two listings, which are a guest's word.
Expected<Json> DiffListings(std::string_view a, std::string_view b);
// An object of such lists: `components`, `findings` and `startup`, and, if both reports have them,
// `services`, `egress` and `cases`.
Json DiffReports(const Json& a, const Json& b);

}  // namespace blastcell::firmware

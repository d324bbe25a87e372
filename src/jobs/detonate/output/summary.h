#pragma once
#include <string>

#include "base/json_fwd.h"

namespace blastcell::detonate {

// A report for a terminal: printable, defanged, and about a screen long.
std::string Summary(const Json& report);

}  // namespace blastcell::detonate

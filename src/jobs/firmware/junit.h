#pragma once
#include <string>

#include "base/json_fwd.h"

namespace blastcell::firmware {

// A report's `cases` as JUnit XML.
std::string JUnit(const Json& report);

}  // namespace blastcell::firmware

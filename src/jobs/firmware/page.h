#pragma once
#include <string>

#include "base/json_fwd.h"

namespace blastcell::firmware {

// report.html, for one image or for a diff.
std::string Page(const Json& report);

}  // namespace blastcell::firmware

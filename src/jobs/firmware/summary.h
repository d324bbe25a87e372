#pragma once
#include <string>
#include <vector>

#include "base/json_fwd.h"

namespace blastcell::firmware {

std::string Summary(const Json& report);  // For a terminal.

// The words that --fail-on knows, and those that hold for a report.
std::vector<std::string> KnownOutcomes();
std::vector<std::string> Outcomes(const Json& report);

}  // namespace blastcell::firmware

#pragma once
#include "jobs/triage/spec.h"

namespace blastcell::triage {

// Reads the table [oracle] into `made`.
Status ParseOracle(const templates::Node& node, VersionSpec& made);

}  // namespace blastcell::triage

#pragma once
#include "jobs/triage/spec.h"

namespace blastcell::triage {

// Reads the table [target] into `made`, with the steps that install its version and what the PoC
// requires. `unfilled` is that table as it is written.
Status ParseTarget(const templates::Node& table, const templates::Node& unfilled, const Spec& spec,
                   VersionSpec& made);

}  // namespace blastcell::triage

#pragma once
#include "jobs/firmware/settings.h"

namespace blastcell::firmware {

// Adds findings on what the report's `network` shows: TLS that accepted an unknown authority, and
// identifiers or credentials sent home. `evidence` holds the saved bodies.
void ExamineEgress(const Settings& settings, const Hints& hints, const Path& evidence,
                   Json& report);

}  // namespace blastcell::firmware

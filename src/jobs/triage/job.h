#pragma once
#include "jobs/definition.h"
#include "jobs/triage/options.h"
#include "jobs/triage/report.h"

namespace blastcell::triage {

// Runs a PoC against versions of a target, and reports each one's hit rate and the affected ranges.
jobs::Definition<Options, Report> Job();

}  // namespace blastcell::triage

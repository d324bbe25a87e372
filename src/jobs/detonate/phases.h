#pragma once
#include "jobs/detonate/detonation.h"

namespace blastcell::detonate {

// Runs each phase of a package in a fork of one guest. With one phase the report is that phase's,
// and with several it has theirs in `phases`. Sets `looks_for_ci` if the package's code does.
Expected<Draft> RunPhases(const RunSetup& setup, bool& looks_for_ci);

}  // namespace blastcell::detonate

#pragma once
#include "jobs/triage/rig.h"

namespace blastcell::triage {

// One more attempt, outside the counts, with the tracing and the signatures of a detonation. The
// result is the report's `behaviour`; a failure is among its `problems`. `armed` is a rig of that
// version, if one is at hand.
Json TraceOneAttempt(const Setting& setting, const Case& what, const Rig* armed);

}  // namespace blastcell::triage

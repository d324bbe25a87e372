#pragma once
#include "jobs/triage/prepared_version.h"

namespace blastcell::triage {

// One more attempt, outside the counts, with the tracing and the signatures of a detonation.
// `prepared` is that version, if it is at hand.
TracedAttempt TraceOneAttempt(const SweepContext& sweep, const VersionSpec& version,
                              const PreparedVersion* prepared);

}  // namespace blastcell::triage

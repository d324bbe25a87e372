#pragma once
#include "base/expected.h"
#include "jobs/triage/judge/version_evidence.h"

namespace blastcell::triage {

// Reads one version's checkpoint as release 0.1.0 wrote it, in the encoding of base/wire.h.
Expected<VersionEvidence> DecodeBinaryCheckpoint(std::string_view bytes);

}  // namespace blastcell::triage

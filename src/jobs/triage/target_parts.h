#pragma once
#include "jobs/triage/prepared_version.h"

namespace blastcell::triage {

// Finds the target's packages, files and ports in a guest that has no PoC yet. An image's entry
// point that has already ended is taken off the services.
Status SurveyTarget(sandbox::Sandbox& guest, PreparedVersion& prepared);

// Equal for two versions that would be set up and run in the same way, from the same files.
Expected<std::string> Fingerprint(const VersionSpec& version);

}  // namespace blastcell::triage

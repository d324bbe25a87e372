#pragma once
#include "jobs/triage/prepared_version.h"

namespace blastcell::triage {

// Finds the target's packages, files and ports in a guest that has no PoC yet. An image's entry
// point that has already ended is taken off the services.
Status SurveyTarget(sandbox::Sandbox& guest, PreparedVersion& prepared);

// Once the PoC is built: a program that has the target's Go module in it is the target's too.
Status SurveyPrograms(sandbox::Sandbox& guest, PreparedVersion& prepared);

// For each version that would be set up and run as another, from the same files: that other.
Expected<std::map<std::string, std::string>> FindTwins(const Spec& spec);

}  // namespace blastcell::triage

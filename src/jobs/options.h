#pragma once
#include "jobs/job.h"

// What jobs and sandboxes are asked for in the same words.
namespace blastcell::jobs {

// Reads and validates the members `network` ("fake" or "none"), `allow` and `net_profile`.
Expected<network::Settings> NetworkSettings(const Json& options);

// Fails, with the reasons, unless guests get hardware isolation.
Status RequireKvm(sandbox::Lab& lab, const Progress& progress);

}  // namespace blastcell::jobs

#pragma once
#include "jobs/job.h"

// What jobs and sandboxes are asked for in the same words.
namespace blastcell::jobs {

// Reads and validates the members `network` ("fake" or "none"), `allow` and `net_profile`.
Expected<network::Settings> NetworkSettings(const Json& options);

// The back end in use. On a host that has never booted a guest, this may bake `base` to find out.
Expected<sandbox::Platform> FindPlatform(sandbox::Lab& lab, templates::Catalog& catalog,
                                         const Progress& progress);
// Fails, with the reasons, unless guests get hardware isolation.
Status RequireKvm(sandbox::Lab& lab, templates::Catalog& catalog, const Progress& progress);

}  // namespace blastcell::jobs

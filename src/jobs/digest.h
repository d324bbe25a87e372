#pragma once
#include "jobs/job.h"

namespace blastcell::jobs {

// Copies into a job's record what listing and `gc` need of its report: `status`,
// `verdict`, `outcomes`, `sha256` and `generations`.
void AddDigest(Json& record, const Json& report, const std::vector<Kind>& kinds);

}  // namespace blastcell::jobs

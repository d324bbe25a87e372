#pragma once
#include "base/json_fwd.h"

namespace blastcell::jobs {

// Copies into a job's record what listing, searching and `gc` need of its report: `status`,
// `verdict`, `sha256`, `terms` (hashes and indicators) and `generations`.
void AddDigest(Json& record, const Json& report);

}  // namespace blastcell::jobs

#pragma once
#include "jobs/job.h"

namespace blastcell::detonate {

// The job kind "detonation" (docs/detonate.md).
jobs::Kind JobKind();

}  // namespace blastcell::detonate

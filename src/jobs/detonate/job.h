#pragma once
#include "jobs/definition.h"
#include "jobs/detonate/options.h"
#include "jobs/detonate/report.h"

namespace blastcell::detonate {

// The job kind "detonation" (docs/detonate.md).
jobs::Definition<Options, Report> Job();

}  // namespace blastcell::detonate

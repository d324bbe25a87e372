#pragma once
#include "base/json_fwd.h"
#include "jobs/detonate/report.h"

namespace blastcell::cape {

// The answer to `get/iocs`. `cape` is what AsCape makes of the report.
Json CapeIocs(const detonate::Report& report, const Json& cape);

}  // namespace blastcell::cape

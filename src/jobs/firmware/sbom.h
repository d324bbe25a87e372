#pragma once
#include "base/json_fwd.h"

namespace blastcell::firmware {

// A report's `components` as a CycloneDX 1.5 document.
Json Sbom(const Json& report);

}  // namespace blastcell::firmware

#pragma once
#include <string>

#include "base/expected.h"
#include "base/json_fwd.h"

// Which options each kind of job takes, and of what type. Their values are the job's own to check.
namespace blastcell::jobs {

// kBadInput names the first option that is unknown or of the wrong type. Null stands for "not
// given".
Status CheckOptions(const std::string& kind, const Json& options);

// `options` without those that CheckOptions refuses. A stored job may have some, which had no
// effect on it.
Json KnownOptions(const std::string& kind, const Json& options);

}  // namespace blastcell::jobs

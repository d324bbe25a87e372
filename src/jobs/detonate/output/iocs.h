#pragma once
#include <map>
#include <string>

#include "base/json_fwd.h"

namespace blastcell::detonate {

// The `iocs` of a report: what the sample itself chose, and nothing that the lab made up. `placed`
// holds the SHA-256 of each file that the lab put in the guest.
Json FindIocs(const Json& report, const std::string& hostname,
              const std::map<std::string, std::string>& placed);

}  // namespace blastcell::detonate

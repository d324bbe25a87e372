#pragma once
#include "cli/doctor/checkup.h"
#include "server/client/client.h"

namespace blastcell::cli {

// Tries with real guests what every back end must do. One failure does not stop the others, unless
// no guest starts at all.
std::vector<HostCheck> CheckConformance(client::Client& api, const Progress& progress);

}  // namespace blastcell::cli

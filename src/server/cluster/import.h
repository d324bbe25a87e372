#pragma once
#include "base/json_fwd.h"
#include "base/log.h"
#include "server/cluster/settings.h"

namespace blastcell::cluster {

// Copies a single host's state folder, which no server may be using, into a cluster. What the
// cluster already has is left alone, so an import that was cut short can be repeated. Returns how
// many records of each kind were copied.
Expected<Json> Import(const Settings& settings, const Path& home, const Progress& progress);

}  // namespace blastcell::cluster

#pragma once
#include <map>

#include "base/log.h"
#include "server/cluster/settings.h"

namespace blastcell::cluster {

// Copies a single host's state folder, which no server may be using, into a cluster. What the
// cluster already has is left alone, so an import that was cut short can be repeated. Returns how
// many records of each kind were copied.
Expected<std::map<std::string, int64_t>> Import(const Settings& settings, const Path& home,
                                                const Progress& progress);

}  // namespace blastcell::cluster

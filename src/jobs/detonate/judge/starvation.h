#pragma once
#include "behaviour/activity.h"
#include "behaviour/outcome.h"
#include "model/traffic.h"

namespace blastcell::detonate {

// How the lab's own slowness may have changed what the sample did; empty if it kept up. A stall or
// a starved guest is enough. A lesser delay counts only where a process gave up during it.
// `network` is the record of the guest in which `run` took place.
std::string FindStarvation(const behaviour::Run& run, const behaviour::Activity& activity,
                           const model::Traffic& network);

}  // namespace blastcell::detonate

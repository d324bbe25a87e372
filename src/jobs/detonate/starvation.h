#pragma once
#include <string>

#include "jobs/detonate/watch.h"

namespace blastcell::detonate {

// How the lab's own slowness may have changed what the sample did; empty if it kept up. A stall or
// a starved guest is enough. A lesser delay counts only where a process gave up during it.
// `network` is the record of the guest in which `run` took place.
std::string FindStarvation(const Run& run, const Activity& activity, const Json& network);

}  // namespace blastcell::detonate

#pragma once
#include "jobs/detonate/watch.h"

namespace blastcell::detonate {

// Watches a guest that has just booted from the sample's disk. Its process 1 is our agent, so a
// script of the template stands in for the init system and for the user's login.
Expected<Run> WatchBoot(sandbox::Sandbox& guest, WatchSettings settings, Activity& activity);

}  // namespace blastcell::detonate

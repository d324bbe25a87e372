#pragma once
#include "behaviour/watch.h"

namespace blastcell::detonate {

// Watches a guest that has just booted from the sample's disk. Its process 1 is our agent, so a
// script of the template stands in for the init system and for the user's login.
Expected<behaviour::Run> WatchBoot(sandbox::Sandbox& guest, behaviour::WatchSettings settings,
                                   behaviour::Activity& activity);

}  // namespace blastcell::detonate

#pragma once
#include "behaviour/watch.h"

namespace blastcell::detonate {

// In a guest that has just booted from the sample's disk, watches systemd start its units, and
// both accounts log in.
Expected<behaviour::Run> WatchBoot(sandbox::Sandbox& guest, behaviour::WatchSettings settings,
                                   behaviour::Activity& activity);

}  // namespace blastcell::detonate

#pragma once
#include "behaviour/watch.h"

namespace blastcell::detonate {

// Sets off what the system would later run because of the files `hooks`, and watches that for a
// short while. `settings` are those of the sample's own run.
Expected<behaviour::Run> WatchTriggers(sandbox::Sandbox& guest, std::vector<std::string> hooks,
                                       behaviour::WatchSettings settings,
                                       behaviour::Activity& activity);

}  // namespace blastcell::detonate

#pragma once
#include "behaviour/watch.h"

namespace blastcell::detonate {

struct Triggers {
  std::vector<std::string> hooks;  // Files because of which the system would later run something.
  std::vector<std::string> programs;  // Those that a user would start.
};

// The commands, menu entries and Python modules that a package has put in place.
std::vector<std::string> InstalledPrograms(const behaviour::Activity& activity);
// Where dpkg or rpm keeps the scripts that it would run later, as at the package's removal.
std::vector<std::string> LaterScripts(const behaviour::Activity& activity);
// Sets them off, and watches that for a short while. `settings` are those of the sample's own run.
Expected<behaviour::Run> WatchTriggers(sandbox::Sandbox& guest, Triggers triggers,
                                       behaviour::WatchSettings settings,
                                       behaviour::Activity& activity);

}  // namespace blastcell::detonate

#pragma once
#include "behaviour/changes.h"
#include "behaviour/outcome.h"

namespace blastcell::behaviour {

// A run in the shape that reports give it. `signatures` is left empty.
struct Listing : model::TracedCommand {
  std::vector<std::string> notes;  // What was left out, without making the record incomplete.
};

Listing List(const Run& run, const Activity& activity, const Changes& changes);

}  // namespace blastcell::behaviour

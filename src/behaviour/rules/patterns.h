#pragma once
#include "behaviour/rules/fact.h"

namespace blastcell::behaviour {

// The facts of the category `traffic_pattern`, which no single connection shows.
void ForEachPattern(const Observations& seen, const FactHandler& handle);

}  // namespace blastcell::behaviour

#pragma once
#include "behaviour/rules/fact.h"

namespace blastcell::behaviour {

// The facts that rest on what the lab planted or served: `data_flow`, `data_loss` and
// `served_code`.
void ForEachProof(const Observations& seen, const FactHandler& handle);

}  // namespace blastcell::behaviour

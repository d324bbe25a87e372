#pragma once
#include "jobs/firmware/cases.h"

namespace blastcell::firmware {

// The step that carries out a case against the device at `address`. `kept` comes from the device,
// and it is kBadInput if the names that are filled in make the request too large.
Expected<device::Step> StepFor(const Case& one, const std::vector<device::Pair>& kept,
                               const std::string& address);

}  // namespace blastcell::firmware

#pragma once
#include "jobs/firmware/cases.h"

namespace blastcell::firmware {

// A case or a set-up step as one line of a case file in JSON Lines.
std::string CaseLine(const Case& one, bool is_setup);

}  // namespace blastcell::firmware

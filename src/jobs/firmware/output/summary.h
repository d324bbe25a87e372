#pragma once
#include "jobs/firmware/report.h"

namespace blastcell::firmware {

std::string Summary(const Report& report);  // For a terminal.

}  // namespace blastcell::firmware

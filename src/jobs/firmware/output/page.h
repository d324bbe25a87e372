#pragma once
#include "jobs/firmware/report.h"

namespace blastcell::firmware {

// report.html, for one image or for a diff.
std::string Page(const Report& report);

}  // namespace blastcell::firmware

#pragma once
#include "jobs/definition.h"
#include "jobs/firmware/report.h"

namespace blastcell::firmware {

// Unpacks, boots, tests and compares firmware images (docs/firmware.md).
jobs::Definition<Options, Report> Job();

}  // namespace blastcell::firmware

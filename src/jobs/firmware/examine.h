#pragma once
#include "jobs/firmware/report.h"
#include "jobs/firmware/settings.h"
#include "jobs/job.h"

namespace blastcell::firmware {

// Unpacks one image and, if the settings ask for it, boots it and runs the cases. The files that go
// with the report are written to `output`. A failure of the lab is in the report's `problems`.
Expected<Report> Examine(jobs::Context& context, const Settings& settings,
                         const Settings::Input& image, const Path& output);

}  // namespace blastcell::firmware

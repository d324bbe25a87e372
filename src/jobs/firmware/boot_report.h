#pragma once
#include "jobs/firmware/boot.h"

namespace blastcell::firmware {

// Adds `boot`, `services`, `network`, the findings of a running device and the environment to the
// report, and writes the console and the network's evidence to `output`.
Status ReportBoot(const Booted& booted, const Settings& settings, const Hints& hints,
                  const Path& output, Json& report);

void AddFinding(Json& report, const char* id, const char* severity, const std::string& title,
                const std::string& detail);

}  // namespace blastcell::firmware

#pragma once
#include "jobs/firmware/boot.h"

namespace blastcell::firmware {

inline constexpr char kConsoleFile[] = "console.log";
inline constexpr char kSyscallsFile[] = "syscalls.log";

// Collects the evidence of a boot, writes its files to `output`, and adds to the report what the
// judge makes of it.
Status ReportBoot(const Booted& booted, const Settings& settings, const Hints& hints,
                  const Path& output, Report& report);

}  // namespace blastcell::firmware

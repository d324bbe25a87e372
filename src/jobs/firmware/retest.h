#pragma once
#include "jobs/firmware/boot.h"

// From a booted device to its snapshot, and the results of the cases.
namespace blastcell::firmware {

// Runs the set-up steps, keeps a snapshot, and runs each case in a fork of it.
Status FreezeAndTest(jobs::Context& context, const Settings& settings, const Booted& booted,
                     const Path& output, Report& report);
// The same, from the snapshot that an earlier job kept.
Expected<Report> Retest(jobs::Context& context, const Settings& settings, const std::string& id);

}  // namespace blastcell::firmware

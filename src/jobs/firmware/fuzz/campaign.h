#pragma once
#include "jobs/firmware/frozen_device.h"

namespace blastcell::firmware {

inline constexpr char kCrashesFile[] = "crashes.jsonl";

// Refuses a job whose device would run where the lab cannot see its code.
Status CheckFuzzable(jobs::Context& context, const Settings& settings);
// Fuzzes the cases in rounds, side by side and on other workers too. The report's `cases` become
// one minimised case for each fault.
Status Fuzz(jobs::Context& context, const Settings& settings, const FrozenDevice& frozen,
            const Path& output, Report& report);
// Does some rounds for a job on another worker.
Status AssistWithFuzzing(jobs::Context& context, const Settings& settings, const std::string& brief,
                         const jobs::TaskLoop& task_loop);

}  // namespace blastcell::firmware

#pragma once
#include "jobs/firmware/frozen_device.h"

namespace blastcell::firmware {

// Runs the cases side by side, also on other workers, and reports on them in the file's order.
Expected<std::vector<CaseReport>> RunCases(jobs::Context& context, const Settings& settings,
                                           const FrozenDevice& frozen);
// Runs some of them for a job on another worker.
Status AssistWithCases(jobs::Context& context, const Settings& settings, const std::string& brief,
                       const jobs::TaskLoop& task_loop);

}  // namespace blastcell::firmware

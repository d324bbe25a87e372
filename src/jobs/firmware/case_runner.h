#pragma once
#include <vector>

#include "jobs/firmware/boot.h"

namespace blastcell::firmware {

struct SetUpResult {
  std::vector<device::Pair> kept;  // The values that the steps keep, the latest first.
  std::string failure;             // Which step did not pass, and why. Empty if all did.
};

// Runs the set-up steps on the booted device itself.
Expected<SetUpResult> SetUp(const Booted& booted, const CaseFile& file);

// Runs each case in a fork of `snapshot`, and reports on them in the file's order.
std::vector<CaseReport> RunCases(jobs::Context& context, const Settings& settings,
                                 const Booted& booted, const sandbox::SnapshotPtr& snapshot,
                                 const std::vector<device::Pair>& kept);
// Runs some of them for a job on another worker.
Status AssistWithCases(const Options& options, jobs::Context& context, const std::string& brief,
                       const jobs::TaskLoop& task_loop);

}  // namespace blastcell::firmware

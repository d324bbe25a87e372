#pragma once
#include <vector>

#include "jobs/firmware/boot.h"

namespace blastcell::firmware {

// Runs the set-up steps on the booted device itself, and returns the values that they keep.
// A step that fails is kBadInput.
Expected<std::vector<device::Pair>> SetUp(const Booted& booted, const CaseFile& file);

// Runs each case in a fork of `snapshot`, and returns the report's `cases`, in the file's order.
// A case that the lab could not run has the result "error", and one left out on request "skipped".
Json RunCases(jobs::Context& context, const Settings& settings, const Booted& booted,
              const sandbox::SnapshotPtr& snapshot, const std::vector<device::Pair>& kept);
// Runs some of them for a job on another worker, as jobs::Kind::assist does.
Status AssistWithCases(jobs::Context& context, const std::string& brief,
                       const jobs::TaskLoop& task_loop);

}  // namespace blastcell::firmware

#pragma once
#include "jobs/guest.h"

namespace blastcell::detonate {

inline constexpr Millis kTimeForLabScript = 10min;

// Runs one of the lab's scripts on a sample, and returns up to 16 MiB of what it prints. Nothing if
// the job is to finish first. Any status but 0 is an error.
Expected<std::optional<std::string>> RunLabScript(const jobs::Context& context,
                                                  sandbox::Sandbox& guest,
                                                  sandbox::Command command);

}  // namespace blastcell::detonate

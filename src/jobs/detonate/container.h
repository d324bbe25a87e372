#pragma once
#include "jobs/detonate/detonation.h"

namespace blastcell::detonate {

inline constexpr size_t kMaxMembers = 20;

// Unpacks an archive or a mail, and detonates each runnable member beside the other files. The
// report is judged. For one member it is that member's; for several it has theirs in `members`.
Expected<Report> DetonateContainer(JobSetup& job, const Sample& container);

}  // namespace blastcell::detonate

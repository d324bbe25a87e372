#pragma once
#include "jobs/detonate/detonation.h"

namespace blastcell::detonate {

inline constexpr size_t kMaxMembers = 20;

// Reports on any file, with its evidence below `output`. An archive or a document is unpacked, and
// each member that can run is detonated beside the other files. For one such member the report is
// that member's, and for several it has theirs in `members`.
Expected<Draft> Analyse(JobSetup& job, const Sample& sample, const Path& output);

}  // namespace blastcell::detonate

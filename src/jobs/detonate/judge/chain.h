#pragma once
#include <map>

#include "behaviour/activity.h"
#include "jobs/detonate/judge/decoys.h"

namespace blastcell::detonate {

// The processes that may hold a decoy's content, each with the time from which it may. Content
// goes from a reader to its later children, through pipes, and through the files that it writes.
std::map<int, int64_t> FollowChain(const Decoy& decoy, const behaviour::Activity& activity);

}  // namespace blastcell::detonate

#pragma once
#include "jobs/guest.h"

// The decoy database of `--database`: a second guest, which only the sample's guest can reach.
namespace blastcell::detonate {

// Starts one from `from`, and links `guest` to it.
Expected<jobs::Guest> LinkDatabase(const jobs::Context& context, const sandbox::SnapshotPtr& from,
                                   const sandbox::Sandbox& guest);

}  // namespace blastcell::detonate

#pragma once
#include "jobs/job.h"

// The decoy database of `--database`: a second guest, which only the sample's guest can reach.
namespace blastcell::detonate {

// Starts one from `from`, for as long as the lease is held, and links `guest` to it.
Expected<sandbox::ScopedSandbox> LinkDatabase(jobs::Context& context,
                                              const sandbox::SnapshotPtr& from,
                                              const sandbox::Sandbox& guest);

}  // namespace blastcell::detonate

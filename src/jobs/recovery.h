#pragma once
#include <vector>

#include "engine/store/store.h"
#include "jobs/record.h"

namespace blastcell::jobs {

// The jobs that an earlier server of this state folder left unfinished, the oldest first. Those
// that were running when it died are queued again, or set aside if that has happened too often.
Expected<std::vector<Record>> RecoverJobs(store::Store& store, const Path& home);

}  // namespace blastcell::jobs

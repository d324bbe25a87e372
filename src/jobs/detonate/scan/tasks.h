#pragma once
#include <functional>

#include "jobs/detonate/helpers/service.h"

namespace blastcell::detonate {

// Each handles one task's requests (helpers/messages.h). `file` is -1 if none came.
using ScanTask = std::function<Status(const ScanRequest& request, int file)>;
ScanTask YaraTask();
ScanTask ZipTask();
ScanTask SearchTask();

}  // namespace blastcell::detonate

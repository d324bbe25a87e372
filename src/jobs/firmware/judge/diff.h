#pragma once
#include "jobs/firmware/listing.h"
#include "jobs/firmware/report.h"

namespace blastcell::firmware {

// Compares each part that both reports have. `files` is left to DiffFiles.
Diff DiffReports(const Report& a, const Report& b);
std::vector<Change> DiffFiles(const std::vector<ListedFile>& a, const std::vector<ListedFile>& b);

}  // namespace blastcell::firmware

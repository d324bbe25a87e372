#pragma once
#include "jobs/definition.h"
#include "jobs/firmware/report.h"

// What the server's lists, search and access rules need to know of a firmware job.
namespace blastcell::firmware {

jobs::Digest DigestOf(const Report& report);
void AddSearchTerms(const Report& report, report::SearchTerms& terms);
bool IsReportFile(std::string_view name);

}  // namespace blastcell::firmware

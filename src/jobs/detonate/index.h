#pragma once
#include "jobs/definition.h"
#include "jobs/detonate/report.h"

// What lists and searches of jobs know of a report, and of the reports within it.
namespace blastcell::detonate {

jobs::Digest DigestOf(const Report& report);
void AddSearchTerms(const Report& report, report::SearchTerms& terms);

}  // namespace blastcell::detonate

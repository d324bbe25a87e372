#pragma once
#include "jobs/detonate/report.h"

namespace blastcell::detonate {

std::string ReportPage(const Report& report);  // report.html.

}  // namespace blastcell::detonate

#pragma once
#include <string>

#include "base/json_fwd.h"
#include "jobs/detonate/report.h"
#include "server/compat/cape/task.h"

namespace blastcell::cape {

// A judged report in the shape of CAPEv2's. Its score follows `verdict`, which may be an analyst's.
Json AsCape(const detonate::Report& report, const Task& task, const std::string& verdict);
std::string CapeTime(const std::string& iso_time);  // "2031-04-05 06:07:08".

}  // namespace blastcell::cape

#pragma once
#include <string>

#include "base/json_fwd.h"
#include "jobs/detonate/report.h"

namespace blastcell::cape {

// A judged report in the shape of CAPEv2's. `task` is as /apiv2/tasks/view gives it.
Json AsCape(const detonate::Report& report, const Json& task);
std::string CapeTime(const std::string& iso_time);  // "2031-04-05 06:07:08".

}  // namespace blastcell::cape

#pragma once
#include <string>

#include "report/html.h"

namespace blastcell::detonate {

std::string ReportPage(const Json& report);
// Signatures, processes, files and sockets: all that a result of TraceCommand has.
report::Html BehaviourSections(const Json& report);

}  // namespace blastcell::detonate

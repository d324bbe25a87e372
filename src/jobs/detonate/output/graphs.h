#pragma once
#include "report/html.h"

namespace blastcell::detonate {

// The process tree as a drawing, with a bar for each process's life and a mark for each match.
report::Html ProcessGraph(const Json& report);
// Processes, files, traffic and matches in order of time.
report::Html Timeline(const Json& report);

}  // namespace blastcell::detonate

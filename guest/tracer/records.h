#pragma once
#include <string>
#include <string_view>

#include "protocol/trace_events.h"

namespace blastcell::guest {

// Appends a record of the agent's own, with the present time.
void AppendRecord(std::string& out, bc_event event, std::string_view first = {},
                  std::string_view second = {});

}  // namespace blastcell::guest

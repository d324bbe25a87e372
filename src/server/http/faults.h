#pragma once
#include "base/expected.h"

namespace blastcell::http {

// The HTTP status of an error. Its body has the word of model/fault_code.h.
int StatusOf(Fault fault);

}  // namespace blastcell::http

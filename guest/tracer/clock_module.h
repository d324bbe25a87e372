#pragma once
#include <cstdint>
#include <string>

#include "base/expected.h"

namespace blastcell::guest {

// clock_module.s, fitted to the running kernel and ready for init_module. `counter` is the kernel
// address of the milliseconds to add.
Expected<std::string> MakeClockModule(uint64_t counter);

}  // namespace blastcell::guest

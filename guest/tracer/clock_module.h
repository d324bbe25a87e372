#pragma once
#include <cstdint>
#include <string>

#include "base/expected.h"

namespace blastcell::guest {

inline constexpr char kClockModuleName[] = "hpet_timer";

// clock_module.s, fitted to the running kernel and ready for init_module. `counter` is the kernel
// address of the milliseconds to add.
Expected<std::string> MakeClockModule(uint64_t counter, bool removable);

}  // namespace blastcell::guest

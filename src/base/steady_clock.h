#pragma once
#include <cstdint>
#include <string>

// The clock that lifetimes are counted on. It reads like the wall clock, in milliseconds since
// 1970, but setting the wall clock does not move it. It runs on while the host is suspended.
namespace blastcell {

int64_t SteadyMillis();
void SetSteadyMillis(int64_t now);  // Until then, it starts from the wall clock.

// By how much the wall clock is ahead of it, rounded to whole seconds.
int64_t WallLeadMillis();
// What the wall clock, as it is set now, shows at that time.
inline int64_t WallTimeOf(int64_t steady_millis) { return steady_millis + WallLeadMillis(); }

int64_t MillisSinceBoot();
const std::string& BootId();  // Changes when the host restarts.

}  // namespace blastcell

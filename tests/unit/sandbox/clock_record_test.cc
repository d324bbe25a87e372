#include "engine/sandbox/clock_record.h"

#include "tests/unit/support.h"

namespace blastcell::sandbox {
namespace {

// The steady clock read 1,000 before the host restarted, and 50 have passed since.
TEST(SteadyClock, GoesOnAfterARestartWhateverBecameOfTheWallClock) {
  EXPECT_EQ(SteadyTimeAfterRestart(1050, 0, 1000), 1050);
  for (const int64_t step : {500, -500}) {
    EXPECT_EQ(SteadyTimeAfterRestart(1050 + step, step, 1000), 1050) << "the setting stayed";
    EXPECT_EQ(SteadyTimeAfterRestart(1050, step, 1000), 1050) << "the setting was undone";
  }
  EXPECT_EQ(SteadyTimeAfterRestart(3, 0, 1000), 1000) << "the host has no battery";
}

}  // namespace
}  // namespace blastcell::sandbox

#include "model/lag.h"

#include "tests/unit/support.h"

namespace blastcell::model {
namespace {

const Deadline kStart = Deadline() + 1h;

// Appends `time` in ticks of 100 ms, each like `tick`.
void Pass(Lag& lag, Millis time, Lag::Tick tick) {
  for (Millis done{}; done < time; done += 100ms) {
    tick.at = kStart + lag.elapsed() + 100ms;
    lag.Add(tick);
  }
}

TEST(Lag, OrdinaryLoadIsNoStarvation) {
  Lag lag(kStart);
  Pass(lag, 60s, {.waited = 75ms, .network_waited = 50ms});
  EXPECT_EQ(lag.Starvation(true), "");
  EXPECT_EQ(lag.Lost(), 45s);
  EXPECT_EQ(lag.Lost(kStart + 10s, kStart + 14s), 3s);
  EXPECT_EQ(lag.Lost(kStart - 10s, kStart - 5s), 0s);
}

TEST(Lag, AStarvedStretchIsNotAveragedAway) {
  Lag lag(kStart);
  Pass(lag, 60s, {});
  Pass(lag, 5s, {.waited = 90ms});
  Pass(lag, 60s, {});
  EXPECT_EQ(lag.Starvation(false), "the guest waited for the host during 4.5 s of 125.0 s");
  EXPECT_EQ(lag.Stall(true), "");
}

TEST(Lag, ShortStopsAddUp) {
  Lag lag(kStart);
  for (int round = 0; round < 4; ++round) {
    Pass(lag, 300ms, {.stopped = 100ms});
    Pass(lag, 10s, {});
  }
  EXPECT_EQ(lag.Stall(false), "the guest's VMM or the server was stopped for 1.2 s");
}

TEST(Lag, TheHelperCountsOnlyIfTheNetworkWasUsed) {
  Lag stopped(kStart);
  Pass(stopped, 3s, {.network_stopped = 100ms});
  EXPECT_EQ(stopped.Starvation(false), "");
  EXPECT_EQ(stopped.Starvation(true), "the fake internet was stopped for 3.0 s");
  Lag waited(kStart);
  Pass(waited, 3s, {});
  Pass(waited, 100ms, {.network_waited = 2500ms});
  EXPECT_EQ(waited.Starvation(true), "the fake internet waited 2.5 s for a processor");
}

}  // namespace
}  // namespace blastcell::model

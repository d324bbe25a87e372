#include "jobs/guest.h"

#include "tests/unit/support.h"

namespace blastcell::jobs {
namespace {

constexpr int64_t kBakedTime = 1'700'000'000'000;

GuestPlan PlanWithClock(std::string_view option) {
  sandbox::SnapshotInfo snapshot;
  snapshot.guest_time = kBakedTime;
  GuestPlan plan;
  plan.SetClock(Must(Clock::Parse(option)), snapshot);
  return plan;
}

TEST(Clock, GuestAndInternetAgree) {
  const GuestPlan now = PlanWithClock("now");
  EXPECT_EQ(now.options.clock, std::nullopt);
  EXPECT_EQ(now.options.network.clock_offset_ms, 0);
  EXPECT_LT(std::abs(now.clock_start - WallMillis()), 60'000);

  EXPECT_EQ(PlanWithClock("Baked").options.clock, kBakedTime);

  const GuestPlan dated = PlanWithClock("2031-04-05");
  EXPECT_EQ(dated.clock_policy, model::ClockPolicy::kDate);
  EXPECT_EQ(FormatTime(dated.clock_start), "2031-04-05T00:00:00.000Z");
  EXPECT_EQ(dated.options.clock, dated.clock_start);
  const int64_t internet_time = WallMillis() + dated.options.network.clock_offset_ms;
  EXPECT_LT(std::abs(internet_time - dated.clock_start), 60'000);
}

TEST(Clock, RefusesWhatIsNoDateOfOurs) {
  for (const char* bad : {"", "tomorrow", "2031-02-30", "1970-06-01", "2100-01-01"}) {
    EXPECT_THAT(ErrorOf(Clock::Parse(bad)), HasSubstr("must be now, baked")) << bad;
  }
}

}  // namespace
}  // namespace blastcell::jobs

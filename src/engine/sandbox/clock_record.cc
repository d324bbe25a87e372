#include "engine/sandbox/clock_record.h"

#include <algorithm>

#include "base/clock.h"
#include "base/steady_clock.h"
#include "engine/store/typed.h"

namespace blastcell::sandbox {
namespace {

constexpr char kId[] = "steady";
constexpr Millis kRefreshTime = 10min;

struct StoredClock {
  static constexpr const char* kKind = ClockRecord::kKind;

  std::string boot;
  int64_t time_at_boot = 0;
  int64_t wall_lead = 0;
  int64_t written_at = 0;
};
BOOST_DESCRIBE_STRUCT(StoredClock, (), (boot, time_at_boot, wall_lead, written_at))

}  // namespace

int64_t SteadyTimeAfterRestart(int64_t wall, int64_t wall_lead, int64_t last_seen) {
  const int64_t earlier = std::min(wall, wall - wall_lead);
  const int64_t later = std::max(wall, wall - wall_lead);
  return std::max(last_seen, earlier >= last_seen ? earlier : later);
}

ClockRecord::ClockRecord(store::Store& store) : store_(store) {
  const auto record = store::Read<StoredClock>(store_, kId);
  if (!record) return;
  boot_ = record->boot;
  wall_lead_ = record->wall_lead;
  written_at_ = record->written_at;
  SetSteadyMillis(boot_ == BootId() && !boot_.empty()
                      ? record->time_at_boot + MillisSinceBoot()
                      : SteadyTimeAfterRestart(WallMillis(), wall_lead_, written_at_));
}

void ClockRecord::Refresh() {
  const int64_t now = SteadyMillis();
  const int64_t lead = WallLeadMillis();
  const bool same_setting = boot_ == BootId() && std::abs(lead - wall_lead_) <= 1000;
  if (same_setting && Millis(now - written_at_) < kRefreshTime) return;
  boot_ = BootId();
  wall_lead_ = lead;
  written_at_ = now;
  const StoredClock record{boot_, now - MillisSinceBoot(), lead, now};
  if (const Status put = store::Write(store_, kId, record); !put) {
    Log(put.error().message);
  }
}

}  // namespace blastcell::sandbox

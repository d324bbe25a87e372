#include "engine/sandbox/clock_record.h"

#include <algorithm>

#include "base/clock.h"
#include "base/json.h"
#include "base/steady_clock.h"

namespace blastcell::sandbox {
namespace {

constexpr char kId[] = "steady";
constexpr Millis kRefreshTime = 10min;

}  // namespace

int64_t SteadyTimeAfterRestart(int64_t wall, int64_t wall_lead, int64_t last_seen) {
  const int64_t earlier = std::min(wall, wall - wall_lead);
  const int64_t later = std::max(wall, wall - wall_lead);
  return std::max(last_seen, earlier >= last_seen ? earlier : later);
}

ClockRecord::ClockRecord(store::Store& store) : store_(store) {
  const Expected<Json> record = store_.Get(kKind, kId);
  if (!record) return;
  boot_ = Text(*record, "boot");
  wall_lead_ = Integer(*record, "wall_lead");
  written_at_ = Integer(*record, "written_at");
  SetSteadyMillis(boot_ == BootId() && !boot_.empty()
                      ? Integer(*record, "time_at_boot") + MillisSinceBoot()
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
  const Json record{{"boot", boot_},
                    {"time_at_boot", now - MillisSinceBoot()},
                    {"wall_lead", lead},
                    {"written_at", now}};
  if (const Status put = store_.Put(kKind, kId, record); !put) Log(put.error().message);
}

}  // namespace blastcell::sandbox

#pragma once
#include "engine/store/store.h"

namespace blastcell::sandbox {

// Carries the steady clock (base/steady_clock.h) from one server to the next, because stored
// lifetimes are counted on it.
class ClockRecord {
 public:
  static constexpr char kKind[] = "clock";

  explicit ClockRecord(store::Store& store);  // Sets the clock.
  void Refresh();                             // Call it often; it seldom writes.

 private:
  store::Store& store_;
  std::string boot_;
  int64_t wall_lead_ = 0;
  int64_t written_at_ = 0;
};

// Where the steady clock goes on after the host has restarted, and so has only the wall clock.
// That may or may not have kept the setting that gave it its `wall_lead`. Of the two readings this
// takes the earliest that is possible, so that nothing is deleted before its time.
int64_t SteadyTimeAfterRestart(int64_t wall, int64_t wall_lead, int64_t last_seen);

}  // namespace blastcell::sandbox

#pragma once
#include "behaviour/activity.h"
#include "behaviour/outcome.h"
#include "jobs/detonate/identity.h"
#include "jobs/detonate/judge/verdict.h"
#include "model/traffic.h"

namespace blastcell::detonate {

// What the sample was allowed.
struct Conditions {
  std::string user;
  int64_t window_ms = 0;  // After which it was killed.
  bool is_phase = false;  // Such as an import, which is whole only if it succeeds.

  static void Annotate(codec::Notes<Conditions>& notes) {
    notes(&Conditions::is_phase).Defaulted();
  }
};
BOOST_DESCRIBE_STRUCT(Conditions, (), (user, window_ms, is_phase))

// The signs that the sample lacked something, crashed, was refused, or did not get to its end.
std::vector<Doubt> FindDoubts(const Identity& identity, const Conditions& conditions,
                              const behaviour::Outcome& run, const behaviour::Activity& activity);
// The sign that something which the lab triggered lacked a part, crashed, or failed as a service.
std::optional<Doubt> DoubtOfTriggered(const behaviour::Outcome& run,
                                      const behaviour::Activity& activity);
// Whether that is the lab's fault: the guest lacks something, or may lack what the package depends
// on. Otherwise it would have failed for a victim too.
bool LeavesPackageUntried(const Doubt& triggered, const Identity& identity,
                          const behaviour::Outcome& installation);
// For a sample that was offered a command, and did not run it.
std::optional<Doubt> DoubtOfUnknownProtocol(const model::Traffic& traffic);

}  // namespace blastcell::detonate

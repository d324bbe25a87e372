#pragma once
#include <functional>
#include <mutex>
#include <set>

#include "triage/locker.h"

namespace blastcell::triage {

inline constexpr int kLabRetries = 3;         // For one attempt, after its first try.
inline constexpr size_t kMaxCrashKinds = 50;  // For one version; the rest make one group.
inline constexpr size_t kMaxExhibits = 1000;  // For one version.

// Tests one version, and takes up where `findings` leaves off. Whatever goes wrong is recorded
// there. `save` is called whenever the findings are worth keeping, and with them at rest.
class Trial {
 public:
  Trial(const Setting& setting, const Case& what, Locker& locker, Findings& findings,
        std::function<void()> save)
      : setting_(setting),
        what_(what),
        locker_(locker),
        findings_(findings),
        save_(std::move(save)) {}

  // Bakes and arms the version, checks it, and brings it up to so many attempts.
  void Run(uint64_t attempts);

 private:
  enum class Way { kForked, kRestarted, kControl, kAbsent };
  Status Prepare();
  Status Control();
  Status Repeat(Way way, uint64_t attempts);
  Status TryAbsent();
  Expected<Outcome> TryWithRetries(Way way, uint64_t number);
  Expected<Outcome> Try(Way way, uint64_t number);
  void Record(const Attempt& attempt, Way way, Exhibit exhibit);
  bool CountCrash(const Crash& crash, bool hit);
  void Keep(const Attempt& attempt);
  Series& SeriesOf(Way way);
  [[nodiscard]] bool CanRemoveTarget() const;

  const Setting& setting_;
  const Case& what_;
  Locker& locker_;
  Findings& findings_;
  std::function<void()> save_;
  std::optional<Rig> rig_;
  std::mutex mutex_;  // Over the findings and what follows, while attempts run.
  std::set<Outcome> shown_;
  bool keeping_ = false;
  Deadline next_news_{};
};

}  // namespace blastcell::triage

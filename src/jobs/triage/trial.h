#pragma once
#include <functional>
#include <mutex>
#include <set>

#include "jobs/triage/locker.h"
#include "jobs/turns.h"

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
  [[nodiscard]] const std::optional<Rig>& rig() const { return rig_; }  // Once Run has armed it.

  // Makes attempts for a Trial on another worker, as jobs::Kind::assist does.
  static Status Assist(const Setting& setting, const std::string& brief,
                       const jobs::TaskLoop& task_loop);

 private:
  enum class Way { kForked, kRestarted, kControl, kAbsent };
  Status Prepare();
  Status Control();
  Status Repeat(Way way, uint64_t attempts);
  Status TryAbsent();
  Expected<Outcome> TryWithRetries(Way way, uint64_t number);
  Expected<Outcome> Try(Way way, uint64_t number);
  void Record(const Attempt& attempt, Way way, Exhibit exhibit);
  bool CountCrash(CrashGroup fresh, bool hit);
  void Announce(Way way);
  void Keep(const Attempt& attempt);
  Series& SeriesOf(Way way);
  [[nodiscard]] bool CanRemoveTarget() const;
  static uint64_t Parallelism(const Spec& spec, uint32_t cpus);

  // In errands.cc.
  struct Errand;
  Expected<std::string> Brief();
  Status Delegate(const jobs::Performer& remote, Way way, uint64_t number);
  void Absorb(const Errand& errand, Findings learnt, const Path& folder);
  static Expected<std::string> RunErrand(const Rig& rig, const std::string& task,
                                         const Path& folder);

  const Setting& setting_;
  const Case& what_;
  Locker& locker_;
  Findings& findings_;
  std::function<void()> save_;
  std::optional<Rig> rig_;
  std::vector<std::string> lent_;  // The rig's snapshots, once they are stored for helpers.
  jobs::Turns turns_;
  std::mutex mutex_;  // Over the findings and what follows, while attempts run.
  std::set<Outcome> shown_;
  bool keeping_ = false;
  Deadline next_news_{};
};

}  // namespace blastcell::triage

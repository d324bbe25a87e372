#pragma once
#include <functional>
#include <mutex>
#include <set>

#include "jobs/triage/evidence_store.h"
#include "jobs/turns.h"

namespace blastcell::triage {

inline constexpr int kLabRetries = 3;             // For one attempt, after its first try.
inline constexpr size_t kMaxKeptAttempts = 1000;  // For one version.
inline constexpr uint64_t kNewVmmEvery = 5;       // Attempts, as long as none has hit.

struct RemoteAttempt;

// Tests one version, and takes up where `evidence` leaves off. Whatever goes wrong is recorded
// there. `save` is called whenever the evidence is worth keeping, and with it at rest.
class VersionTester {
 public:
  VersionTester(const SweepContext& sweep, const VersionSpec& version, EvidenceStore& store,
                VersionEvidence& evidence, std::function<void()> save)
      : sweep_(sweep),
        version_(version),
        store_(store),
        evidence_(evidence),
        save_(std::move(save)) {}

  // Bakes and prepares the version, checks it, and brings it up to so many attempts.
  void Run(uint64_t attempts);
  // Once Run has got that far.
  [[nodiscard]] const std::optional<PreparedVersion>& prepared() const { return prepared_; }

  // Makes attempts for a tester on another worker, as jobs::Definition::assist does.
  static Status Assist(const SweepContext& sweep, const std::string& brief,
                       const jobs::TaskLoop& task_loop);

 private:
  Status Test(uint64_t attempts);
  Status Prepare();
  Status TryControl();
  Status Repeat(SeriesKind kind, uint64_t attempts);
  Status Confirm();
  void TryAbsent();
  Status WithRetries(SeriesKind kind, const std::function<Status()>& attempt);
  Expected<Outcome> Try(SeriesKind kind, uint64_t number, bool may_rewind = false);
  bool MayRewind(SeriesKind kind, uint64_t number);
  Expected<Judgement> Conclude(Attempt& attempt, SeriesKind kind, uint64_t number);
  void Record(const Attempt& attempt, const std::optional<Crash>& crash, KeptAttempt kept);
  void Announce(SeriesKind kind);
  void KeepGuest(const Attempt& attempt);
  Series& SeriesOf(SeriesKind kind);
  [[nodiscard]] bool CanRemoveTarget() const;
  static uint64_t Parallelism(const Spec& spec, uint32_t cpus);

  // In remote_attempts.cc.
  Expected<std::string> Brief();
  Status Delegate(const jobs::Performer& remote, SeriesKind kind, uint64_t number);
  void Absorb(const RemoteAttempt& asked, VersionEvidence learnt, const Path& folder);
  static Expected<std::string> TryForAnother(const PreparedVersion& prepared,
                                             const std::string& task, const Path& folder);

  const SweepContext& sweep_;
  const VersionSpec& version_;
  EvidenceStore& store_;
  VersionEvidence& evidence_;
  std::function<void()> save_;
  std::optional<PreparedVersion> prepared_;
  std::vector<std::string> lent_;  // Its snapshots, once they are stored for other workers.
  jobs::Turns turns_;
  std::mutex mutex_;  // Over the evidence and what follows, while attempts run.
  std::set<Outcome> shown_;
  bool keeping_ = false;
  uint64_t goal_ = 0;  // The attempts that the series under way is to have.
  Deadline next_news_{};
};

}  // namespace blastcell::triage

// Attempts that another worker makes for a version's tester. Each is made by a tester of its own,
// which starts with nothing counted, and whose evidence is then added to the real one's.
#include <algorithm>

#include "base/steady_clock.h"
#include "codec/codec.h"
#include "jobs/triage/version_tester.h"

namespace blastcell::triage {

// Once this has passed, the snapshots that a tester lent before it died are collected.
constexpr Millis kLoanTime = 24h;

struct RemoteBrief {
  std::string version;
  std::string generation;
  std::vector<std::string> snapshots;  // The target's, and perhaps the peer's.
  size_t services = 0;
};
BOOST_DESCRIBE_STRUCT(RemoteBrief, (), (version, generation, snapshots, services))

// With what has been seen already, so that the same evidence is not collected again.
struct RemoteAttempt {
  SeriesKind series = SeriesKind::kForked;
  uint64_t number = 0;
  bool has_hit = false;
  std::vector<Outcome> shown;
  std::vector<std::string> crashes;
  bool may_rewind = false;
};
BOOST_DESCRIBE_STRUCT(RemoteAttempt, (), (series, number, has_hit, shown, crashes, may_rewind))

Expected<std::string> VersionTester::Brief() {
  const std::vector<sandbox::SnapshotPtr> needed = {prepared_->target, prepared_->peer};
  while (lent_.size() < needed.size() && needed[lent_.size()]) {
    const auto loan = std::make_shared<sandbox::Snapshot>(*needed[lent_.size()]);
    loan->kept_for = sandbox::KeptFor::kJob;
    loan->expires_at = SteadyMillis() + kLoanTime.count();
    TRY(sweep_.job.snapshots.Keep(loan));
    lent_.push_back(loan->id);
  }
  return codec::Encode(RemoteBrief{version_.version, prepared_->stage.snapshot->id, lent_,
                                   prepared_->stage.services.size()});
}

Status VersionTester::Delegate(const jobs::Performer& remote, SeriesKind kind, uint64_t number) {
  std::unique_lock lock(mutex_);
  RemoteAttempt asked{.series = kind,
                      .number = number,
                      .has_hit = keeping_ || evidence_.forked.hits + evidence_.restarted.hits > 0,
                      .shown = {shown_.begin(), shown_.end()}};
  for (const CrashGroup& group : evidence_.crashes) asked.crashes.push_back(group.signature);
  lock.unlock();
  asked.may_rewind = MayRewind(kind, number);
  const TempFolder folder = TRY(TempFolder::Create(sweep_.job.scratch));
  auto learnt = remote(codec::Encode(asked), folder.path()).and_then([](const std::string& reply) {
    return codec::Decode<VersionEvidence>(reply, "its evidence");
  });
  if (!learnt) {
    sweep_.job.progress(Cat(version_.version, ": a helper failed: ", learnt.error().message));
    return Failure(learnt.error());
  }
  Absorb(asked, std::move(*learnt), folder.path());
  return {};
}

void VersionTester::Absorb(const RemoteAttempt& asked, VersionEvidence learnt, const Path& folder) {
  const Series& one = asked.series == SeriesKind::kForked ? learnt.forked : learnt.restarted;
  std::unique_lock lock(mutex_);
  bool new_crash = false;
  for (size_t n = 0; n < learnt.crashes.size(); ++n) {
    const CrashGroup& group = learnt.crashes[n];
    if (n < asked.crashes.size() && group.count == 1) continue;  // As TryForAnother set it up.
    new_crash = evidence_.CountCrash(group.signature, group.frames, group.hits > 0);
  }
  const bool first_hit = one.hits > 0 && !asked.has_hit && !std::exchange(keeping_, true);
  if (first_hit) {
    evidence_.network = learnt.network;
    evidence_.kept_snapshot = learnt.kept_snapshot;
    evidence_.kept_until = learnt.kept_until;
    std::ranges::move(learnt.problems, std::back_inserter(evidence_.problems));
  }
  if (evidence_.kept_attempts.size() >= kMaxKeptAttempts && !new_crash) {
    learnt.kept_attempts.clear();
  }
  lock.unlock();

  if (!first_hit && !learnt.kept_snapshot.empty()) {
    (void)sweep_.job.snapshots.Remove(learnt.kept_snapshot);
  }
  const EvidenceStore received(folder, sweep_.job.scratch);
  for (KeptAttempt& kept : learnt.kept_attempts) store_.Adopt(kept, received);

  lock.lock();
  for (KeptAttempt& kept : learnt.kept_attempts) {
    shown_.insert(kept.outcome);
    evidence_.kept_attempts.push_back(std::move(kept));
  }
  for (const auto count : {&Series::attempts, &Series::hits, &Series::crashes, &Series::timeouts,
                           &Series::not_started, &Series::failed_exits, &Series::exceptions,
                           &Series::rewound, &Series::rewound_hits, &Series::rewound_crashes}) {
    SeriesOf(asked.series).*count += one.*count;
  }
  Announce(asked.series);
}

Expected<std::string> VersionTester::TryForAnother(const PreparedVersion& prepared,
                                                   const std::string& task, const Path& folder) {
  const RemoteAttempt asked = TRY(codec::Decode<RemoteAttempt>(task, "the task"));
  EvidenceStore store(folder, prepared.sweep.job.scratch);
  VersionEvidence evidence;
  for (const std::string& signature : asked.crashes) {
    evidence.crashes.push_back({.signature = signature, .count = 1});
  }
  VersionTester tester(prepared.sweep, prepared.version, store, evidence, [] {});
  tester.prepared_.emplace(prepared);
  tester.shown_ = {asked.shown.begin(), asked.shown.end()};
  tester.keeping_ = asked.has_hit;
  tester.next_news_ = kNever;
  TRY(tester.Try(asked.series, asked.number, asked.may_rewind));
  return codec::Encode(evidence);
}

Status VersionTester::Assist(const SweepContext& sweep, const std::string& brief,
                             const jobs::TaskLoop& task_loop) {
  jobs::Context& job = sweep.job;
  const RemoteBrief told = TRY(codec::Decode<RemoteBrief>(brief, "the brief"));
  const auto version = std::ranges::find(sweep.spec.versions, told.version, &VersionSpec::version);
  if (version == sweep.spec.versions.end()) return Fail(Fault::kLab, "no version ", told.version);
  PreparedVersion prepared{sweep, *version};
  for (const std::string& id : told.snapshots) {
    sandbox::SnapshotPtr& part = prepared.target ? prepared.peer : prepared.target;
    part = TRY(job.snapshots.Get(id));
    TRY(job.lab.Fits(*part));
  }
  prepared.stage = TRY(job.catalog.Revive(told.generation, job.watcher()));
  prepared.stage.services.resize(std::min(told.services, prepared.stage.services.size()));
  task_loop(Parallelism(sweep.spec, prepared.stage.snapshot->lineage.machine.cpus),
            std::bind_front(&VersionTester::TryForAnother, std::cref(prepared)));
  return {};
}

}  // namespace blastcell::triage

#include "jobs/triage/version_tester.h"

#include <algorithm>
#include <thread>

#include "base/steady_clock.h"
#include "jobs/spread.h"
#include "jobs/triage/judge/version.h"
#include "jobs/triage/witness.h"

namespace blastcell::triage {

uint64_t VersionTester::Parallelism(const Spec& spec, uint32_t cpus) {
  if (spec.parallel > 0) return spec.parallel;
  return std::clamp(std::thread::hardware_concurrency() / cpus, 2U, 16U);
}

Series& VersionTester::SeriesOf(SeriesKind kind) {
  const bool restarted =
      kind == SeriesKind::kRestarted || (kind != SeriesKind::kForked && sweep_.spec.restart);
  return restarted ? evidence_.restarted : evidence_.forked;
}

Status VersionTester::Prepare() {
  const Expected<templates::Stage> baked = BakeTarget(sweep_, version_);
  const auto failed_at = [&](const Line& line) {  // A mistake begins with its line's place.
    return line && !baked && baked.error().fault == Fault::kBadInput &&
           baked.error().message.starts_with(line.where + ':') &&
           line.where != sweep_.spec.source.where;
  };
  evidence_.never_ready = failed_at(version_.target.start) || failed_at(version_.target.ready);
  if (!baked) return Failure(baked.error());
  const templates::Stage& stage = *baked;
  // Attempts on another generation do not add up with these.
  if (stage.snapshot->id != evidence_.generation)
    evidence_ = {version_.version, stage.snapshot->id};
  if (version_.target.version) evidence_.reported_version = stage.version;
  evidence_.cpus = stage.snapshot->lineage.machine.cpus;
  for (int tries = 0; !prepared_; ++tries) {
    auto prepared = PrepareVersion(sweep_, version_, stage);
    if (prepared) {
      prepared_.emplace(std::move(*prepared));
    } else if (prepared.error().fault == Fault::kBadInput || tries == kLabRetries ||
               sweep_.job.cancelled()) {
      return Failure(prepared.error());
    }
  }
  evidence_.has_service = prepared_->HasService();
  evidence_.has_health = static_cast<bool>(prepared_->Health());
  return {};
}

void VersionTester::KeepGuest(const Attempt& attempt) {
  const auto keep = [&]() -> Status {
    const std::shared_ptr<sandbox::Snapshot> snapshot = TRY(attempt.target().Capture());
    snapshot->metadata = attempt.target().Describe().metadata;
    snapshot->expires_at = SteadyMillis() + sweep_.spec.keep.count();
    TRY(sweep_.job.snapshots.Keep(snapshot));
    const std::lock_guard lock(mutex_);
    evidence_.kept_snapshot = snapshot->id;
    evidence_.kept_until = WallTimeOf(snapshot->expires_at);
    return {};
  };
  if (const Status kept = keep(); !kept) {
    const std::lock_guard lock(mutex_);
    evidence_.problems.push_back("the first hit's VM was not kept: " + kept.error().message);
  }
}

// Counts an attempt. Its files are kept if it hit, or was the first with its crash or its outcome.
void VersionTester::Record(const Attempt& attempt, const std::optional<Crash>& crash,
                           KeptAttempt kept) {
  const SeriesKind kind = kept.series;
  const bool counted = IsCounted(kind);
  const bool hit = kept.outcome == Outcome::kHit;
  const bool rewound = attempt.rewound();
  std::unique_lock lock(mutex_);
  const bool new_crash =
      counted && crash && evidence_.CountCrash(crash->Signature(), crash->frames, hit);
  const bool first = counted && shown_.insert(kept.outcome).second;
  const bool failed_control = kind == SeriesKind::kControl && kept.outcome != Outcome::kMiss;
  const bool first_hit = counted && hit && evidence_.forked.hits + evidence_.restarted.hits == 0 &&
                         !std::exchange(keeping_, true);
  const auto link = attempt.target().Network();
  if (link && (first_hit || !evidence_.network || (first && shown_.size() == 1))) {
    evidence_.network = link->Report();
  }
  const bool room = evidence_.kept_attempts.size() < kMaxKeptAttempts;
  const bool keep_files = new_crash || (room && (hit || first || failed_control));
  lock.unlock();

  if (first_hit && !attempt.evidence().kernel_died && sweep_.spec.keep > 0s) KeepGuest(attempt);
  // A core is large, so only the first of each kind is taken.
  if (keep_files) store_.Collect(attempt, new_crash ? Attempt::CoreFileOf(*crash) : "", kept);

  lock.lock();
  if (counted) SeriesOf(kind).Count(kept, rewound);
  if (keep_files) evidence_.kept_attempts.push_back(std::move(kept));
  if (counted) Announce(kind);
}

// With the mutex held.
void VersionTester::Announce(SeriesKind kind) {
  if (Now() < next_news_) return;
  next_news_ = After(2s);
  const Series& series = SeriesOf(kind);
  sweep_.job.Tell(
      {.text = Cat(version_.version, ": ", series.hits, " of ", series.attempts,
                   kind == SeriesKind::kRestarted ? " restarted" : "", " attempts have hit"),
       .number = series.attempts,
       .total = goal_});
  save_();
}

Expected<Judgement> VersionTester::Conclude(Attempt& attempt, SeriesKind kind, uint64_t number) {
  Judgement judgement = TRY(attempt.Finish());
  TRY(sweep_.job.CheckCancelled());  // It may not have been given its time.
  KeptAttempt kept{.series = kind,
                   .attempt = number,
                   .outcome = judgement.outcome,
                   .detail = judgement.detail,
                   .duration_ms = attempt.transcript().ending.duration_ms};
  const AttemptEvidence& seen = attempt.evidence();
  if (seen.poc && !seen.kernel_died && seen.poc->status >= 0) kept.exit_code = seen.poc->status;
  if (judgement.outcome == Outcome::kHit) kept.matched = judgement.matched;
  if (judgement.crash) kept.signature = judgement.crash->Signature();
  Record(attempt, judgement.crash, std::move(kept));
  return judgement;
}

// A race may be won only while the emulator is slow, so until there is a hit, some attempts get a
// VMM that has translated nothing. So does the first of each one in the pool.
bool VersionTester::MayRewind(SeriesKind kind, uint64_t number) {
  const std::lock_guard lock(mutex_);
  return SeriesOf(kind).hits > 0 || number % kNewVmmEvery != 0;
}

Expected<Outcome> VersionTester::Try(SeriesKind kind, uint64_t number, bool may_rewind) {
  const std::string label =
      kind == SeriesKind::kForked ? Cat(number) : Cat(codec::WordFor(kind), "-", number);
  Attempt attempt = TRY(Attempt::Begin(*prepared_, label, may_rewind));
  const bool confirms_restarts = kind == SeriesKind::kConfirming && RestsOnRestarts(evidence_);
  if (kind == SeriesKind::kRestarted || confirms_restarts) TRY(attempt.Restart());
  if (kind == SeriesKind::kAbsent) TRY(attempt.RemoveTarget());
  TRY(attempt.RunPoc());
  const Judgement judgement = TRY(Conclude(attempt, kind, number));
  return judgement.outcome;
}

Status VersionTester::TryControl() {
  Attempt attempt = TRY(Attempt::Begin(*prepared_, "control-1"));
  if (sweep_.spec.restart) TRY(attempt.Restart());
  evidence_.environment = attempt.Environment();
  const std::string health_failure = TRY(attempt.CheckHealth());
  if (!health_failure.empty()) {
    const std::string lag = attempt.FindLag();
    if (!lag.empty()) return Fail(Fault::kBusy, model::FellBehind(lag));
    evidence_.control = ControlRun{.health_failure = health_failure};
    return {};
  }
  const Judgement judgement = TRY(Conclude(attempt, SeriesKind::kControl, 1));
  evidence_.control = ControlRun{.outcome = judgement.outcome, .detail = judgement.detail};
  return {};
}

Status VersionTester::WithRetries(SeriesKind kind, const std::function<Status()>& attempt) {
  bool alone = false;
  for (int tries = 0;; ++tries) {
    const Status tried = turns_.Take(alone, attempt);
    if (tried || tried.error().fault == Fault::kBadInput || sweep_.job.cancelled()) return tried;
    alone = tried.error().fault == Fault::kBusy;
    sweep_.job.progress(Cat(version_.version, ": lab error: ", tried.error().message));
    const std::lock_guard lock(mutex_);
    ++SeriesOf(kind).lab_errors;
    if (tries == kLabRetries) return tried;
  }
}

Status VersionTester::Repeat(SeriesKind kind, uint64_t attempts) {
  if (evidence_.ended_on_request) return {};
  Series& series = SeriesOf(kind);
  goal_ = attempts;
  const auto begin = [&, earlier = series.begun](size_t task) {
    const std::lock_guard lock(mutex_);
    const uint64_t number = earlier + task + 1;
    series.begun = std::max(series.begun, number);
    return number;
  };
  const auto run = [&](size_t task) {
    const uint64_t number = begin(task);
    bool may_rewind = MayRewind(kind, number);  // A retry gets a new VMM.
    return WithRetries(kind, [&] {
      return Try(kind, number, std::exchange(may_rewind, false)).map([](Outcome) {});
    });
  };
  const auto should_stop = [&] {
    const std::lock_guard lock(mutex_);
    if (series.not_started >= 2 && series.not_started == series.attempts) return true;
    if (sweep_.job.request() != model::Request::kNone) evidence_.ended_on_request = true;
    return evidence_.ended_on_request;
  };
  const auto delegate = [&](size_t task, const jobs::Performer& remote) {
    return Delegate(remote, kind, begin(task));
  };
  return jobs::Spread({.count = attempts - std::min(attempts, series.attempts),
                       .threads = Parallelism(sweep_.spec, evidence_.cpus),
                       .run = run,
                       .should_stop = should_stop,
                       .brief = [this] { return Brief(); },
                       .delegate = delegate},
                      // Another worker knows only the file's versions.
                      version_.version.ends_with(kPatchedSuffix) ? nullptr : sweep_.job.workers);
}

bool VersionTester::CanRemoveTarget() const {
  const templates::Recipe& target = version_.target;
  if (!version_.try_absent || version_.absent) return version_.try_absent;
  if (target.kernel && !prepared_->HasService()) return false;
  // A service that is gone is a service that hangs, and the PoC cannot forge its crash.
  if (prepared_->HasService()) {
    return !version_.oracle.hang.value_or(false) && !version_.oracle.crash;
  }
  if (sweep_.spec.HasContainers()) return false;
  if (prepared_->HasOwnFiles()) return true;
  // What `setup` made, and where, is not known.
  if (!target.setup.empty() || (target.archive && target.into.empty())) return false;
  return !target.copies.empty() || !version_.own_packages.empty() || target.archive;
}

// At the rate that was seen, so many tries all miss less than once in a hundred times.
Status VersionTester::Confirm() {
  const std::optional<Outcome> wanted = Unconfirmed(evidence_);
  if (!wanted) return {};
  sweep_.job.progress(Cat(version_.version, ": confirming it in a new VMM"));
  const Series& series = DecidingSeries(evidence_);
  const uint64_t tries = 5 * series.attempts / (series.hits > 0 ? series.hits : series.crashes);
  while (!evidence_.confirmed && evidence_.confirming < tries &&
         sweep_.job.request() == model::Request::kNone) {
    TRY(WithRetries(SeriesKind::kConfirming, [&]() -> Status {
      evidence_.confirmed = TRY(Try(SeriesKind::kConfirming, evidence_.confirming + 1)) == wanted;
      return {};
    }));
    ++evidence_.confirming;
  }
  return {};
}

void VersionTester::TryAbsent() {
  const Series& series = DecidingSeries(evidence_);
  if (series.hits == 0 || evidence_.target_absent != TargetAbsent::kNotTried) return;
  if (evidence_.ended_on_request || !CanRemoveTarget()) return;
  sweep_.job.progress(Cat(version_.version, ": trying the PoC with the target absent"));
  const uint64_t tries = series.hits == series.attempts
                             ? 1
                             : std::min<uint64_t>(10, 3 * series.attempts / series.hits);
  bool hit = false;
  for (uint64_t number = 1; number <= tries && !hit; ++number) {
    const Status tried = WithRetries(SeriesKind::kAbsent, [&]() -> Status {
      hit = TRY(Try(SeriesKind::kAbsent, number)) == Outcome::kHit;
      return {};
    });
    if (tried) continue;
    // A sweep that is cancelled will try again when it resumes.
    if (!sweep_.job.cancelled()) {
      evidence_.problems.push_back("with the target absent: " + tried.error().message);
    }
    return;
  }
  evidence_.target_absent = hit ? TargetAbsent::kHit : TargetAbsent::kNoHit;
}

Status VersionTester::Test(uint64_t attempts) {
  using enum SeriesKind;
  TRY(Prepare());
  for (const KeptAttempt& kept : evidence_.kept_attempts) shown_.insert(kept.outcome);
  if (!PassedControl(evidence_)) {
    sweep_.job.progress(Cat(version_.version, ": health check and control run"));
    TRY(WithRetries(kControl, [&] { return TryControl(); }));
    if (!PassedControl(evidence_)) return {};
  }
  if (!evidence_.reach) {
    sweep_.job.progress(Cat(version_.version, ": seeing whether the PoC reaches the target"));
    TRY(WithRetries(kControl, [&]() -> Status {
      evidence_.reach = TRY(FindReach(*prepared_));
      return {};
    }));
    if (sweep_.job.request() != model::Request::kNone) {
      evidence_.reach.reset();  // It may have been cut short.
      evidence_.ended_on_request = true;
      return {};
    }
  }
  const bool restart = sweep_.spec.restart || RestsOnRestarts(evidence_);
  TRY(Repeat(restart ? kRestarted : kForked, attempts));
  const Series& forked = evidence_.forked;
  if (!restart && evidence_.has_service && forked.hits == 0 && forked.not_started == 0) {
    TRY(Repeat(kRestarted, std::max(std::min<uint64_t>(attempts, 5), attempts / 5)));
    if (evidence_.restarted.hits > 0) TRY(Repeat(kRestarted, attempts));
  }
  TRY(Confirm());
  TryAbsent();
  return {};
}

void VersionTester::Run(uint64_t attempts) {
  const Status tested = Test(attempts);
  if (prepared_) prepared_->vmms->Clear();
  for (const std::string& id : lent_) (void)sweep_.job.snapshots.Remove(id);
  if (!tested && !evidence_.ended_on_request && !sweep_.job.cancelled()) {
    const bool mistake = tested.error().fault == Fault::kBadInput;
    (mistake ? evidence_.mistake : evidence_.lab_failure) = tested.error().message;
  }
  save_();
}

}  // namespace blastcell::triage

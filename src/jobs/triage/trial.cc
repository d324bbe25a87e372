#include "jobs/triage/trial.h"

#include <algorithm>
#include <thread>

#include "base/guarded.h"
#include "base/json.h"
#include "base/steady_clock.h"
#include "base/text.h"
#include "codec/json.h"

namespace blastcell::triage {
namespace {

constexpr const char* kWayNames[] = {"forked", "restarted", "control", "absent"};

void Count(Series& series, const Exhibit& exhibit) {
  ++series.attempts;
  series.hits += exhibit.outcome == Outcome::kHit ? 1 : 0;
  series.crashes += exhibit.outcome == Outcome::kCrash ? 1 : 0;
  series.timeouts += exhibit.outcome == Outcome::kTimeout ? 1 : 0;
  series.not_started += exhibit.outcome == Outcome::kNotStarted ? 1 : 0;
  series.failed_exits += exhibit.outcome == Outcome::kMiss && exhibit.exit_code != 0 ? 1 : 0;
  series.exceptions += exhibit.outcome == Outcome::kMiss && !exhibit.detail.empty() ? 1 : 0;
}

}  // namespace

uint64_t Trial::Parallelism(const Spec& spec, uint32_t cpus) {
  if (spec.parallel > 0) return spec.parallel;
  return std::clamp(std::thread::hardware_concurrency() / cpus, 2U, 16U);
}

Series& Trial::SeriesOf(Way way) {
  const bool restarted = way == Way::kRestarted || (way != Way::kForked && setting_.spec.restart);
  return restarted ? findings_.restarted : findings_.forked;
}

Status Trial::Prepare() {
  templates::Stage stage = TRY(BakeTarget(setting_, what_));
  // Attempts on another generation do not add up with these.
  if (stage.snapshot->id != findings_.generation) findings_ = {what_.version, stage.snapshot->id};
  findings_.version_read = static_cast<bool>(what_.target.version);
  findings_.reported_version = stage.version;
  findings_.cpus = stage.snapshot->lineage.machine.cpus;
  for (int tries = 0; !rig_; ++tries) {
    auto rig = Arm(setting_, what_, stage);
    if (rig) {
      rig_.emplace(std::move(*rig));
    } else if (rig.error().fault == Fault::kBadInput || tries == kLabRetries ||
               setting_.Cancelled()) {
      return Failure(rig.error());
    }
  }
  findings_.has_service = rig_->HasService();
  return {};
}

void Trial::Keep(const Attempt& attempt) {
  const auto keep = [&]() -> Status {
    const std::shared_ptr<sandbox::Snapshot> snapshot = TRY(attempt.target().Capture());
    snapshot->metadata = attempt.target().Describe().metadata;
    snapshot->expires_at = SteadyMillis() + setting_.spec.keep.count();
    TRY(setting_.context.snapshots.Keep(snapshot));
    const std::lock_guard lock(mutex_);
    findings_.kept_snapshot = snapshot->id;
    findings_.kept_until = WallTimeOf(snapshot->expires_at);
    return {};
  };
  if (const Status kept = keep(); !kept) {
    const std::lock_guard lock(mutex_);
    findings_.problems.push_back("the first hit's VM was not kept: " + kept.error().message);
  }
}

// Returns whether it is the first of its kind.
bool Trial::CountCrash(CrashGroup fresh, bool hit) {
  std::vector<CrashGroup>& groups = findings_.crashes;
  auto group = std::ranges::find(groups, fresh.signature, &CrashGroup::signature);
  if (group == groups.end() && groups.size() == kMaxCrashKinds) fresh = {"other crashes"};
  if (group == groups.end() && groups.size() <= kMaxCrashKinds)
    groups.push_back(fresh), group = groups.end() - 1;
  if (group == groups.end()) --group;
  group->hits += hit ? 1 : 0;
  return ++group->count == 1;
}

void Trial::Record(const Attempt& attempt, Way way, Exhibit exhibit) {
  const bool counted = way == Way::kForked || way == Way::kRestarted;
  const bool hit = exhibit.outcome == Outcome::kHit;
  std::unique_lock lock(mutex_);
  const Crash* crash = attempt.crash();
  const bool new_crash =
      counted && crash != nullptr && CountCrash({crash->Signature(), crash->frames}, hit);
  const bool first = counted && shown_.insert(exhibit.outcome).second;
  const bool shown = counted ? hit || new_crash || first
                             : hit || (way == Way::kControl && exhibit.outcome != Outcome::kMiss);
  const bool first_hit = counted && hit && findings_.forked.hits + findings_.restarted.hits == 0 &&
                         !std::exchange(keeping_, true);
  const auto link = attempt.target().Network();
  if (link && (first_hit || findings_.network.empty() || (first && shown_.size() == 1))) {
    findings_.network = Dump(codec::ToJson(link->Report()));
  }
  const bool room = findings_.exhibits.size() < kMaxExhibits || new_crash;
  lock.unlock();

  if (first_hit && !attempt.dead() && setting_.spec.keep > 0s) Keep(attempt);
  if (shown && room) locker_.Collect(attempt, new_crash, exhibit);

  lock.lock();
  if (counted) Count(SeriesOf(way), exhibit);
  if (shown && room) findings_.exhibits.push_back(std::move(exhibit));
  if (counted) Announce(way);
}

// With the mutex held.
void Trial::Announce(Way way) {
  if (Now() < next_news_) return;
  next_news_ = After(2s);
  const Series& series = SeriesOf(way);
  setting_.context.progress(Cat(what_.version, ": ", series.hits, " of ", series.attempts,
                                way == Way::kRestarted ? " restarted" : "", " attempts have hit"));
  save_();
}

Expected<Outcome> Trial::Try(Way way, uint64_t number) {
  const std::string series = kWayNames[static_cast<int>(way)];
  Attempt attempt =
      TRY(Attempt::Begin(*rig_, way == Way::kForked ? Cat(number) : Cat(series, "-", number)));
  if (way == Way::kRestarted || (way == Way::kControl && setting_.spec.restart))
    TRY(attempt.Restart());
  if (way == Way::kAbsent) TRY(attempt.RemoveTarget());
  if (way == Way::kControl) {
    Json environment = codec::ToJson(attempt.target().Environment());
    environment.update(attempt.clock());
    findings_.environment = Dump(environment);
    const std::string ailment = TRY(attempt.Ailment());
    if (!ailment.empty()) {
      TRY(attempt.CheckLag());
      return Fail(Fault::kBadInput, "before any PoC, ", ailment);
    }
  } else {
    TRY(attempt.RunPoc());
  }
  const Outcome outcome = TRY(attempt.Judge());
  // It may not have been given its time.
  if (setting_.Cancelled()) return Fail(Fault::kConflict, "cancelled");
  const sandbox::Ending& ending = attempt.transcript().ending;
  Record(attempt, way,
         {series, number, outcome, attempt.detail(),
          attempt.dead() || way == Way::kControl ? -1 : sandbox::ExitStatus(ending),
          ending.duration_ms, attempt.crash() != nullptr ? attempt.crash()->Signature() : ""});
  return outcome;
}

Expected<Outcome> Trial::TryWithRetries(Way way, uint64_t number) {
  bool alone = false;
  for (int tries = 0;; ++tries) {
    auto outcome = turns_.Take(alone, [&] { return Try(way, number); });
    alone = !outcome && outcome.error().fault == Fault::kBusy;
    if (outcome || outcome.error().fault == Fault::kBadInput || setting_.Cancelled())
      return outcome;
    setting_.context.progress(Cat(what_.version, ": lab error: ", outcome.error().message));
    const std::lock_guard lock(mutex_);
    ++SeriesOf(way).lab_errors;
    if (tries == kLabRetries) return outcome;
  }
}

Status Trial::Control() {
  if (findings_.controlled) return {};
  setting_.context.progress(Cat(what_.version, ": health check and control run"));
  const Outcome outcome = TRY(TryWithRetries(Way::kControl, 1));
  if (outcome == Outcome::kHit) {
    return Fail(Fault::kBadInput, "the oracle fires in the control run, without the PoC");
  }
  if (outcome != Outcome::kMiss) {
    return Fail(Fault::kBadInput,
                "the control run failed without the PoC: ", findings_.exhibits.back().detail);
  }
  findings_.controlled = true;
  return {};
}

Status Trial::Repeat(Way way, uint64_t attempts) {
  Series& series = SeriesOf(way);
  uint64_t left = attempts - std::min(attempts, series.attempts);
  Status status;
  const auto next = [&]() -> uint64_t {
    const std::lock_guard lock(mutex_);
    const bool hopeless = series.not_started >= 2 && series.not_started == series.attempts;
    if (left == 0 || !status || hopeless) return 0;
    if (setting_.context.request() != model::Request::kNone) {
      status = Fail(Fault::kConflict, kEndedOnRequest);
      return 0;
    }
    --left;
    return ++series.begun;
  };
  const auto work = [&](const jobs::Performer& remote) {
    bool helper_lost = false;
    for (uint64_t number = 0; !helper_lost && (number = next()) != 0;) {
      if (remote && Guarded([&] { return Delegate(remote, way, number); })) continue;
      helper_lost = static_cast<bool>(remote);
      const auto outcome = Guarded([&] { return TryWithRetries(way, number); });
      const std::lock_guard lock(mutex_);
      if (!outcome && status) status = Failure(outcome.error());
    }
  };
  const uint64_t threads = std::min(left, Parallelism(setting_.spec, findings_.cpus));
  {
    jobs::WorkerPool* workers = setting_.context.workers;
    const auto helpers = workers != nullptr
                             ? workers->Distribute({left, [this] { return Brief(); }, work})
                             : nullptr;
    std::vector<std::jthread> workers(threads);
    for (std::jthread& worker : workers) worker = std::jthread(work, nullptr);
  }
  return status;
}

bool Trial::CanRemoveTarget() const {
  const templates::Recipe& target = what_.target;
  if (!what_.try_absent || what_.absent) return what_.try_absent;
  if (target.kernel && !rig_->HasService()) return false;
  // A service that is gone is a service that hangs, and the PoC cannot forge its crash.
  if (rig_->HasService()) return !what_.oracle.hang && !what_.oracle.crash;
  // What `setup` made, and where, is not known.
  if (!target.setup.empty() || (target.archive && target.into.empty())) return false;
  return !target.copies.empty() || !what_.own_packages.empty() || target.archive;
}

Status Trial::TryAbsent() {
  const Series& series = findings_.Deciding();
  if (series.hits == 0 || !findings_.absent.empty() || !CanRemoveTarget()) return {};
  setting_.context.progress(Cat(what_.version, ": trying the PoC with the target absent"));
  const uint64_t tries = series.hits == series.attempts
                             ? 1
                             : std::min<uint64_t>(10, 3 * series.attempts / series.hits);
  for (uint64_t number = 1; number <= tries; ++number) {
    const auto outcome = TryWithRetries(Way::kAbsent, number);
    if (!outcome) {
      findings_.problems.push_back("with the target absent: " + outcome.error().message);
      return {};
    }
    if (*outcome != Outcome::kHit) continue;
    findings_.absent = "hit";
    return Fail(Fault::kBadInput,
                "the oracle also fires with the target absent, so the PoC may be forging it");
  }
  findings_.absent = "no_hit";
  return {};
}

void Trial::Run(uint64_t attempts) {
  const auto run = [&]() -> Status {
    TRY(Prepare());
    for (const Exhibit& exhibit : findings_.exhibits) shown_.insert(exhibit.outcome);
    TRY(Control());
    const bool restart = setting_.spec.restart || findings_.RestsOnRestarts();
    TRY(Repeat(restart ? Way::kRestarted : Way::kForked, attempts));
    const Series& forked = findings_.forked;
    if (!restart && findings_.has_service && forked.hits == 0 && forked.not_started == 0) {
      TRY(Repeat(Way::kRestarted, std::max(std::min<uint64_t>(attempts, 5), attempts / 5)));
      if (findings_.restarted.hits > 0) TRY(Repeat(Way::kRestarted, attempts));
    }
    return TryAbsent();
  };
  const Status status = run();
  for (const std::string& id : lent_) (void)setting_.context.snapshots.Remove(id);
  if (setting_.Cancelled()) return save_();
  if (!status) {
    const bool lab = status.error().fault != Fault::kBadInput;
    (lab ? findings_.cut_short : findings_.invalid) = status.error().message;
  }
  save_();
}

}  // namespace blastcell::triage

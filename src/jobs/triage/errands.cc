// Attempts that another worker makes for a trial. Each is made by a trial of its own, which starts
// with nothing counted, and whose findings are then added to the real ones.
#include <algorithm>

#include "base/steady_clock.h"
#include "base/wire.h"
#include "jobs/triage/trial.h"

namespace blastcell::triage {
namespace {

constexpr Millis kLoanTime = 24h;  // After which the snapshots of a trial that died are collected.

struct Briefing {
  std::string version;
  std::string generation;
  std::vector<std::string> snapshots;  // The target's, and perhaps the peer's.
  void Fields(auto& field) { field(version, generation, snapshots); }
};

}  // namespace

// With what has been seen already, so that the same evidence is not collected again.
struct Trial::Errand {
  Way way = Way::kForked;
  uint64_t number = 0;
  bool has_hit = false;
  std::vector<Outcome> shown;
  std::vector<std::string> crashes;
  void Fields(auto& field) { field(way, number, has_hit, shown, crashes); }
};

Expected<std::string> Trial::Brief() {
  const std::vector<sandbox::SnapshotPtr> needed = {rig_->target, rig_->peer};
  while (lent_.size() < needed.size() && needed[lent_.size()]) {
    const auto loan = std::make_shared<sandbox::Snapshot>(*needed[lent_.size()]);
    loan->kept_for = sandbox::KeptFor::kJob;
    loan->expires_at = SteadyMillis() + kLoanTime.count();
    TRY(setting_.context.snapshots.Keep(loan));
    lent_.push_back(loan->id);
  }
  return wire::Encode(Briefing{what_.version, rig_->stage.snapshot->id, lent_});
}

Status Trial::Delegate(const jobs::Performer& remote, Way way, uint64_t number) {
  std::unique_lock lock(mutex_);
  Errand errand{way,
                number,
                keeping_ || findings_.forked.hits + findings_.restarted.hits > 0,
                {shown_.begin(), shown_.end()}};
  for (const CrashGroup& group : findings_.crashes) errand.crashes.push_back(group.signature);
  lock.unlock();
  const TempFolder folder = TRY(TempFolder::Create(setting_.context.scratch));
  auto learnt = remote(wire::Encode(errand), folder.path()).and_then(wire::Decode<Findings>);
  if (!learnt) {
    setting_.context.progress(Cat(what_.version, ": a helper failed: ", learnt.error().message));
    return Failure(learnt.error());
  }
  Absorb(errand, std::move(*learnt), folder.path());
  return {};
}

void Trial::Absorb(const Errand& errand, Findings learnt, const Path& folder) {
  sandbox::Lab& lab = setting_.context.lab;
  const Series& one = errand.way == Way::kForked ? learnt.forked : learnt.restarted;
  std::unique_lock lock(mutex_);
  bool new_crash = false;
  for (size_t n = 0; n < learnt.crashes.size(); ++n) {
    const CrashGroup& group = learnt.crashes[n];
    if (n < errand.crashes.size() && group.count == 1) continue;
    new_crash = CountCrash({group.signature, group.frames}, group.hits > 0);
  }
  const bool first_hit = one.hits > 0 && !errand.has_hit && !std::exchange(keeping_, true);
  if (first_hit) {
    findings_.network = learnt.network;
    findings_.kept_snapshot = learnt.kept_snapshot;
    findings_.kept_until = learnt.kept_until;
    std::ranges::move(learnt.problems, std::back_inserter(findings_.problems));
  }
  if (findings_.exhibits.size() >= kMaxExhibits && !new_crash) learnt.exhibits.clear();
  lock.unlock();

  if (!first_hit && !learnt.kept_snapshot.empty())
    (void)lab.snapshots().Remove(learnt.kept_snapshot);
  for (Exhibit& exhibit : learnt.exhibits) locker_.Adopt(exhibit, Locker(folder, lab.scratch()));

  lock.lock();
  for (Exhibit& exhibit : learnt.exhibits) {
    shown_.insert(exhibit.outcome);
    findings_.exhibits.push_back(std::move(exhibit));
  }
  for (const auto count : {&Series::attempts, &Series::hits, &Series::crashes, &Series::timeouts,
                           &Series::not_started, &Series::failed_exits, &Series::exceptions}) {
    SeriesOf(errand.way).*count += one.*count;
  }
  Announce(errand.way);
}

Expected<std::string> Trial::RunErrand(const Rig& rig, const std::string& task,
                                       const Path& folder) {
  const Errand errand = TRY(wire::Decode<Errand>(task));
  Locker locker(folder, rig.setting.context.scratch);
  Findings findings;
  for (const std::string& signature : errand.crashes)
    findings.crashes.push_back({signature, {}, 1});
  Trial trial(rig.setting, rig.what, locker, findings, [] {});
  trial.rig_.emplace(rig);
  trial.shown_ = {errand.shown.begin(), errand.shown.end()};
  trial.keeping_ = errand.has_hit;
  trial.next_news_ = kNever;
  TRY(trial.Try(errand.way, errand.number));
  return wire::Encode(findings);
}

Status Trial::Assist(const Setting& setting, const std::string& brief,
                     const jobs::TaskLoop& task_loop) {
  jobs::Context& context = setting.context;
  const Briefing briefing = TRY(wire::Decode<Briefing>(brief));
  const auto what = std::ranges::find(setting.spec.cases, briefing.version, &Case::version);
  if (what == setting.spec.cases.end()) return Fail(Fault::kLab, "no version ", briefing.version);
  Rig rig{setting, *what};
  for (const std::string& id : briefing.snapshots) {
    sandbox::SnapshotPtr& part = rig.target ? rig.peer : rig.target;
    part = TRY(context.snapshots.Get(id));
    TRY(context.lab.Fits(*part));
  }
  const templates::Watcher watcher{context.progress, [&] { return setting.Cancelled(); }};
  rig.stage = TRY(context.catalog.Revive(briefing.generation, watcher));
  task_loop(Parallelism(setting.spec, rig.stage.snapshot->lineage.machine.cpus),
            std::bind_front(&Trial::RunErrand, std::cref(rig)));
  return {};
}

}  // namespace blastcell::triage

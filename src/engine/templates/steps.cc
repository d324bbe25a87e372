#include "engine/templates/steps.h"

#include <algorithm>

#include "base/hash.h"
#include "engine/templates/records.h"

namespace blastcell::templates {
namespace {

void SetVariable(std::vector<std::string>& env, const std::string& entry) {
  const std::string name = entry.substr(0, entry.find('=') + 1);
  std::erase_if(env, [&](const std::string& old) { return old.starts_with(name); });
  env.push_back(entry);
}

}  // namespace

StoredStage StoredStageOf(const Stage& stage) {
  StoredStage stored{.debian = stage.debian, .version = stage.version};
  for (const Service& service : stage.services) {
    stored.services.push_back({service.start.text, service.start.where, service.ready.text,
                               service.ready.where, service.patience.count()});
  }
  return stored;
}

Stage StageFrom(const StoredStage& stored, sandbox::SnapshotPtr snapshot) {
  Stage stage{.snapshot = std::move(snapshot), .debian = stored.debian, .version = stored.version};
  for (const StoredService& service : stored.services) {
    stage.services.push_back({static_cast<int>(stage.services.size()) + 1,
                              {service.start, service.start_where},
                              {service.ready, service.ready_where},
                              Millis(std::clamp<int64_t>(service.patience_ms, 0, 86'400'000))});
  }
  return stage;
}

std::shared_ptr<void> NamedLocks::Lock(const std::string& name, const Progress& progress) {
  std::shared_ptr<std::mutex> named;
  {
    const std::lock_guard lock(mutex_);
    std::erase_if(locks_, [](const auto& entry) { return entry.second.expired(); });
    named = locks_[name].lock();
    if (!named) locks_[name] = named = std::make_shared<std::mutex>();
  }
  if (!named->try_lock()) {
    progress("waiting for another build of the same template");
    named->lock();
  }
  return {named.get(), [named](void*) { named->unlock(); }};
}

Expected<Stage> StepCache::Load(const StepRecord& record) {
  const std::string& id = record.snapshot;
  sandbox::SnapshotPtr snapshot = held_[id].lock();
  if (!snapshot) {
    // A pointer with a count of its own, which tells Prune whether a caller still has it.
    const auto owner = std::make_shared<sandbox::SnapshotPtr>(TRY(context_.snapshots.Get(id)));
    held_[id] = snapshot = sandbox::SnapshotPtr(owner, owner->get());
  }
  return StageFrom(record, std::move(snapshot));
}

Expected<Stage> StepCache::Find(const std::string& snapshot_id) {
  const std::lock_guard lock(mutex_);
  const auto record = TRY(store::Read<StepRecord>(context_.store, snapshot_id));
  return Load(record);
}

Expected<Stage> StepCache::Take(const Stage& before, const Step& step,
                                const std::string& template_name, const Progress& progress,
                                Renew renew) {
  const std::string before_id = before.snapshot ? before.snapshot->id : "";
  const std::string key = Sha256(Cat(before_id, "\n", step.key));
  const auto running = running_.Lock(key, progress);
  const auto running_anywhere = TRY(context_.store.Lock("step-" + key, progress));
  const store::Query same_step{.field = "key", .value = key, .newest_first = true};
  std::vector<StepRecord> records;
  if (renew == Renew::kNo) records = TRY(store::ReadAll<StepRecord>(context_.store, same_step));
  for (const StepRecord& record : records) {
    auto stage = Find(record.snapshot);
    if (!stage || !context_.lab.Probe(*stage->snapshot)) continue;
    progress(Cat(template_name, ": ", step.label, " (cached)"));
    return stage;
  }

  progress(Cat(template_name, ": ", step.label));
  Stage stage = before;
  const Draft draft = TRY(step.run(stage));
  TRY(sandbox::FlushDisk(*draft.guest, 10min));
  const std::shared_ptr<sandbox::Snapshot> snapshot = TRY(draft.guest->Capture());
  snapshot->kept_for = sandbox::KeptFor::kTemplate;
  snapshot->metadata.clear();
  snapshot->network_mode = network::Settings().mode;
  snapshot->allow.clear();  // What a build may reach, its sandboxes may not.
  snapshot->lineage.template_name = template_name;
  snapshot->lineage.generation = snapshot->id;
  for (const std::string& entry : draft.env) SetVariable(snapshot->lineage.env, entry);

  const StepRecord record{StoredStageOf(stage), snapshot->id, key, before_id};
  const std::lock_guard lock(mutex_);
  TRY(context_.snapshots.Keep(snapshot, {store::ChangeOf(snapshot->id, record)}));
  return Load(record);
}

Status StepCache::Prune(std::set<std::string> wanted) {
  const std::lock_guard lock(mutex_);
  std::erase_if(held_, [](const auto& entry) { return entry.second.expired(); });
  for (const auto& entry : held_) wanted.insert(entry.first);
  // A stage is younger than the one before it, so one pass finds every ancestor.
  const auto records = TRY(store::ReadAll<StepRecord>(context_.store, {.newest_first = true}));
  for (const StepRecord& record : records) {
    const std::string& id = record.snapshot;
    if (wanted.contains(id)) {
      wanted.insert(record.before);
      continue;
    }
    const Status removed = context_.snapshots.Remove(id, {{StepRecord::kKind, id, ""}});
    if (!removed && removed.error().fault != Fault::kNotFound) return removed;
    if (!removed) TRY(context_.store.Delete(StepRecord::kKind, id));
  }
  return {};
}

}  // namespace blastcell::templates

#include "engine/templates/steps.h"

#include <algorithm>

#include "base/hash.h"
#include "base/json.h"

namespace blastcell::templates {
namespace {

constexpr char kKind[] = "template-step";
constexpr char kKeeper[] = "template";

void SetVariable(std::vector<std::string>& env, const std::string& entry) {
  const std::string name = entry.substr(0, entry.find('=') + 1);
  std::erase_if(env, [&](const std::string& old) { return old.starts_with(name); });
  env.push_back(entry);
}

}  // namespace

Json Describe(const Stage& stage) {
  Json services = Json::array();
  for (const Service& service : stage.services) {
    services.push_back({{"start", service.start.text},
                        {"start_where", service.start.where},
                        {"ready", service.ready.text},
                        {"ready_where", service.ready.where},
                        {"patience_ms", service.patience.count()}});
  }
  return {{"services", services}, {"debian", stage.debian}, {"version", stage.version}};
}

Stage StageFrom(const Json& description, sandbox::SnapshotPtr snapshot) {
  Stage stage{.snapshot = std::move(snapshot),
              .debian = Flag(description, "debian"),
              .version = Text(description, "version")};
  for (const Json& service : Member(description, "services")) {
    const Millis patience(std::clamp<int64_t>(Integer(service, "patience_ms"), 0, 86'400'000));
    stage.services.push_back({static_cast<int>(stage.services.size()) + 1,
                              {Text(service, "start"), Text(service, "start_where")},
                              {Text(service, "ready"), Text(service, "ready_where")},
                              patience});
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

Expected<Stage> StepCache::Load(const Json& record) {
  const std::string id = Text(record, "snapshot");
  sandbox::SnapshotPtr snapshot = held_[id].lock();
  if (!snapshot) {
    // A pointer with a count of its own, which tells Prune whether a caller still has it.
    const auto owner = std::make_shared<sandbox::SnapshotPtr>(TRY(lab_.snapshots().Get(id)));
    held_[id] = snapshot = sandbox::SnapshotPtr(owner, owner->get());
  }
  return StageFrom(record, std::move(snapshot));
}

Expected<Stage> StepCache::Find(const std::string& snapshot_id) {
  const std::lock_guard lock(mutex_);
  const Json record = TRY(lab_.store().Get(kKind, snapshot_id));
  return Load(record);
}

Expected<Stage> StepCache::Take(const Stage& before, const Step& step,
                                const std::string& template_name, const Progress& progress) {
  const std::string before_id = before.snapshot ? before.snapshot->id : "";
  const std::string key = Sha256(Cat(before_id, "\n", step.key));
  const auto running = running_.Lock(key, progress);
  const auto running_anywhere = TRY(lab_.store().Lock("step-" + key, progress));
  const std::vector<Json> records = TRY(lab_.store().List(kKind, {"key", key}));
  for (const Json& record : records) {
    auto stage = Find(Text(record, "snapshot"));
    if (!stage || !lab_.Fits(*stage->snapshot)) continue;
    progress(Cat(template_name, ": ", step.label, " (cached)"));
    return stage;
  }

  progress(Cat(template_name, ": ", step.label));
  Stage stage = before;
  const Draft draft = TRY(step.run(stage));
  TRY(sandbox::FlushDisk(*draft.guest, 10min));
  const std::shared_ptr<sandbox::Snapshot> snapshot = TRY(draft.guest->Capture());
  snapshot->kept_for = kKeeper;
  snapshot->metadata.clear();
  snapshot->network_mode = network::Settings().mode;
  snapshot->allow.clear();  // What a build may reach, its sandboxes may not.
  snapshot->lineage.template_name = template_name;
  snapshot->lineage.generation = snapshot->id;
  for (const std::string& entry : draft.env) SetVariable(snapshot->lineage.env, entry);

  Json record = Describe(stage);
  record.update({{"snapshot", snapshot->id}, {"key", key}, {"before", before_id}});
  const std::lock_guard lock(mutex_);
  TRY(lab_.snapshots().Keep(snapshot, {{kKind, snapshot->id, Dump(record)}}));
  return Load(record);
}

Status StepCache::Prune(std::set<std::string> wanted) {
  const std::lock_guard lock(mutex_);
  std::erase_if(held_, [](const auto& entry) { return entry.second.expired(); });
  for (const auto& entry : held_) wanted.insert(entry.first);
  // A stage is younger than the one before it, so one pass finds every ancestor.
  const std::vector<Json> records = TRY(lab_.store().List(kKind, {.newest_first = true}));
  for (const Json& record : records) {
    const std::string id = Text(record, "snapshot");
    if (wanted.contains(id)) {
      wanted.insert(Text(record, "before"));
      continue;
    }
    const Status removed = lab_.snapshots().Remove(id, {{kKind, id, ""}});
    if (!removed && removed.error().fault != Fault::kNotFound) return removed;
    if (!removed) TRY(lab_.store().Delete(kKind, id));
  }
  return {};
}

}  // namespace blastcell::templates

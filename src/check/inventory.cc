#include "check/inventory.h"

#include "base/text.h"
#include "engine/sandbox/file_records.h"
#include "engine/sandbox/hibernation.h"
#include "engine/templates/records.h"
#include "jobs/record.h"

namespace blastcell::check {
namespace {

std::string RemedyForRecord(const std::string& kind, const std::string& id) {
  const std::string restore = "put store.db back from a backup";
  if (kind == "job") {
    return Cat("its inputs and evidence are still in jobs/", id, "; `blastcell job rm ", id,
               "` deletes them");
  }
  if (kind == "snapshot" || kind == "template") {
    return Cat(restore, ", or run `blastcell ", kind, " rm ", id, "`; until then gc frees less");
  }
  if (kind == "key") return "it opens nothing now; create the key again";
  return restore;
}

template <typename T>
Expected<T> BodyOf(const store::Change& record) {
  return codec::Decode<T>(record.body, record.kind, codec::Unknown::kSkip);
}

// Of a record whose members do not matter here.
struct AnyObject {};
BOOST_DESCRIBE_STRUCT(AnyObject, (), ())

}  // namespace

Status Inventory::Add(const store::Change& record, const std::string& name) {
  const std::string& kind = record.kind;
  if (kind == sandbox::Manifest::kKind) {
    sandbox::Manifest manifest = TRY(BodyOf<sandbox::Manifest>(record));
    snapshots[record.id] = std::move(manifest);
  } else if (kind == sandbox::LayerRecord::kKind) {
    const auto layer = TRY(BodyOf<sandbox::LayerRecord>(record));
    layers[record.id] = layer.stamp.has_value();
  } else if (kind == sandbox::BootFileRecord::kKind) {
    TRY(BodyOf<sandbox::BootFileRecord>(record));
    files.insert(record.id);
  } else if (kind == templates::TemplateRecord::kKind) {
    const auto named = TRY(BodyOf<templates::TemplateRecord>(record));
    users[named.generation].insert(name);
  } else if (kind == templates::StepRecord::kKind) {
    TRY(BodyOf<templates::StepRecord>(record));
  } else if (kind == sandbox::Hibernation::kKind) {
    const auto hibernation = TRY(BodyOf<sandbox::Hibernation>(record));
    users[hibernation.hibernated_as].insert("hibernated " + name);
  } else if (kind == jobs::Record::kKind) {
    const auto job = TRY(BodyOf<jobs::Record>(record));
    jobs.push_back({record.id, job.state == model::JobState::kDone});
    if (job.generations) replayed.insert(job.generations->begin(), job.generations->end());
  } else {
    TRY(BodyOf<AnyObject>(record));
  }
  return {};
}

Expected<Inventory> Inventory::Read(const Path& store_file, Result& result) {
  Inventory found;
  TRY(store::ForEachRecordIn(store_file, [&](const store::Change& record) -> Status {
    ++result.records;
    const std::string name = Printable(Cat(record.kind, " ", record.id));
    if (found.Add(record, name)) return {};
    result.damage.push_back({Cat("the record of ", name, " is damaged, and is set aside"),
                             {name},
                             RemedyForRecord(record.kind, Printable(record.id))});
    return {};
  }));
  for (const auto& [id, manifest] : found.snapshots) {
    if (manifest.Info().kept_for != sandbox::KeptFor::kSandbox) continue;
    for (Damage& damage : result.damage) {
      if (!damage.affects.contains("sandbox " + manifest.sandbox_id)) continue;
      damage.remedy = Cat("`blastcell sandbox create --snapshot ", id,
                          "` restores it, and `blastcell snapshot rm ", id, "` deletes it");
    }
  }
  for (const auto& [snapshot, names] : found.users) {
    if (found.snapshots.contains(snapshot)) continue;
    result.damage.push_back(
        {Cat("snapshot ", Printable(snapshot), " has no usable record"), names,
         "put store.db back from a backup, or build or delete what it affects"});
  }
  return found;
}

std::set<std::string> Inventory::UsersOf(const std::string& snapshot) const {
  std::set<std::string> names;
  if (const auto named = users.find(snapshot); named != users.end()) names = named->second;
  const sandbox::Manifest& manifest = snapshots.at(snapshot);
  const std::string of = Printable(manifest.template_);
  if (replayed.contains(snapshot)) names.insert(Cat("replays of jobs that ran on ", of));
  if (manifest.Info().kept_for != sandbox::KeptFor::kTemplate) {
    if (names.empty()) names.insert("snapshot " + Printable(snapshot));
  } else if (names.empty()) {
    names.insert(Cat("a cached build step of ", of));
  }
  return names;
}

}  // namespace blastcell::check

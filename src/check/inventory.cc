#include "check/inventory.h"

#include "base/text.h"
#include "engine/sandbox/snapshots.h"
#include "engine/store/store.h"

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

}  // namespace

Expected<Inventory> Inventory::Read(const Path& store_file, Result& result) {
  Inventory found;
  TRY(store::ForEachRecordIn(store_file, [&](const store::Change& record) -> Status {
    ++result.records;
    const std::string& kind = record.kind;
    const std::string name = Printable(Cat(kind, " ", record.id));
    Expected<Json> body = store::Decode(record);
    if (!body) {
      result.damage.push_back({Cat("the record of ", name, " is damaged, and is set aside"),
                               {name},
                               RemedyForRecord(kind, Printable(record.id))});
    } else if (kind == "snapshot") {
      found.snapshots[record.id] = std::move(*body);
    } else if (kind == sandbox::LayerFiles::kKind) {
      found.layers[record.id] = body->contains("stamp");
    } else if (kind == sandbox::Snapshots::kFileKind) {
      found.files.insert(record.id);
    } else if (kind == "template") {
      found.users[Text(*body, "generation")].insert(name);
    } else if (kind == "sandbox") {
      found.users[Text(*body, "hibernated_as")].insert("hibernated " + name);
    } else if (kind == "job") {
      found.jobs.push_back({record.id, Text(*body, "state") == "done"});
      for (const std::string& id : Texts(*body, "generations")) found.replayed.insert(id);
    }
    return {};
  }));
  for (const auto& [id, manifest] : found.snapshots) {
    if (Text(manifest, "keeper") != "sandbox") continue;
    for (Damage& damage : result.damage) {
      if (!damage.affects.contains("sandbox " + Text(manifest, "sandbox_id"))) continue;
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
  const Json& manifest = snapshots.at(snapshot);
  const std::string of = Printable(Text(manifest, "template"));
  if (replayed.contains(snapshot)) names.insert(Cat("replays of jobs that ran on ", of));
  if (Text(manifest, "keeper") != "template") {
    if (names.empty()) names.insert("snapshot " + Printable(snapshot));
  } else if (names.empty()) {
    names.insert(Cat("a cached build step of ", of));
  }
  return names;
}

}  // namespace blastcell::check

#include "server/cluster/import.h"

#include <fcntl.h>
#include <sys/file.h>

#include "base/steady_clock.h"
#include "engine/sandbox/clock_record.h"
#include "engine/sandbox/manifest.h"
#include "engine/sandbox/older_owners.h"
#include "engine/sandbox/state_folder.h"
#include "jobs/folder.h"
#include "server/cluster/job_records.h"
#include "server/cluster/trees.h"

namespace blastcell::cluster {
namespace {

bool IsOfOneHost(const std::string& kind) {
  return kind == sandbox::LayerFiles::kKind || kind == sandbox::Snapshots::kFileKind ||
         kind == sandbox::ClockRecord::kKind || kind == store::kMigrationKind;
}

Status CopyAuthority(Fleet& fleet, const Path& home) {
  const std::string ours = TRY(ReadFile(home / "network/authority.pem"));
  if (TRY(fleet.AgreeOnAuthority(ours)) == ours) return {};
  return Fail(Fault::kConflict,
              "this host's guests trust another certificate authority than the cluster's; import "
              "before the cluster's first worker starts, or use `blastcell snapshot export`");
}

Expected<std::shared_ptr<void>> AddSnapshotFiles(Fleet& fleet, sandbox::Snapshots& snapshots,
                                                 const std::string& id) {
  const sandbox::SnapshotPtr snapshot = TRY(snapshots.Get(id));
  std::vector<Path> files;
  for (const std::string& file : sandbox::FileIdsOf(snapshot->lineage)) {
    files.push_back(snapshots.FilePath(file));
  }
  return fleet.depot.Publish(sandbox::LayersOf(*snapshot), files);
}

Expected<std::shared_ptr<void>> AddJobFiles(Fleet& fleet, const jobs::Folder& folder, Json& job) {
  if (!Exists(folder.inputs())) return Fail(Fault::kNotFound, "nobody was told of this job");
  const LeasePtr writing = TRY(fleet.gate.EnterToWrite());
  const Blob inputs = TRY(PutTree(fleet.chunks, folder.inputs()));
  job["cluster"]["inputs"] = ToJson(inputs);
  if (Text(job, "state") == "running") job["state"] = "queued";
  if (Text(job, "state") == "done") {
    const Blob output = TRY(PutTree(fleet.chunks, folder.output()));
    job["cluster"]["output"] = ToJson(output);
  }
  TRY(WriteGate::Check(*writing));
  return writing;
}

}  // namespace

Expected<Json> Import(const Settings& settings, const Path& home, const Progress& progress) {
  if (!Exists(home / "store.db")) return Fail(Fault::kBadInput, home, " holds nothing to import");
  const Fd lock = TRY(OpenFile(home / "lab.lock", O_RDWR | O_CREAT));
  if (flock(lock.get(), LOCK_EX | LOCK_NB) != 0) {
    return Fail(Fault::kConflict, "a server is using ", home, "; end it with `blastcell stop`");
  }
  const auto store = TRY(sandbox::OpenStore(home));
  const sandbox::ClockRecord clock(*store);
  TRY(sandbox::RecoverOwners(*store, home));
  const auto snapshots = TRY(sandbox::Snapshots::Open(home, *store));
  std::vector<store::Change> all;
  TRY(store::ForEachRecordIn(sandbox::StorePath(home), [&](const store::Change& record) {
    if (!IsOfOneHost(record.kind)) all.push_back(record);
    return Status();
  }));
  // Others refer to these, and a template's name to its steps.
  std::ranges::stable_sort(all, {}, [](const store::Change& record) {
    return record.kind == "snapshot" ? 0 : (record.kind == "template-step" ? 1 : 2);
  });
  const TempFolder scratch = TRY(TempFolder::Create(home / "scratch"));
  Settings uncached = settings;
  uncached.cache_bytes = 0;
  const auto fleet = TRY(Fleet::Join(uncached, scratch.path()));
  TRY(CopyAuthority(*fleet, home));

  Json counts = Json::object();
  for (const store::Change& record : all) {
    const Records::Entry old = TRY(fleet->records.Get(record.kind, record.id));
    if (!old.body.is_null()) continue;
    progress(Cat(record.kind, " ", record.id));
    Json body = TRY(store::Decode(record));
    // The cluster has a steady clock of its own.
    if (const int64_t end = Integer(body, "expires_at"); end != 0)
      body["expires_at"] = WallTimeOf(end);
    Expected<std::shared_ptr<void>> added;
    if (record.kind == "snapshot") added = AddSnapshotFiles(*fleet, *snapshots, record.id);
    if (record.kind == kJobKind) added = AddJobFiles(*fleet, {home, record.id}, body);
    if (!added && added.error().fault == Fault::kNotFound) continue;  // It has expired.
    if (!added) return Within(record.id, added.error());
    TRY(fleet->records.Swap(record.kind, old, body));
    if (record.kind == kJobKind && Text(body, "state") == "queued") TRY(PostTicket(*fleet, body));
    counts[record.kind] = Integer(counts, record.kind) + 1;
  }
  return counts;
}

}  // namespace blastcell::cluster

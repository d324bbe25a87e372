#include "server/cluster/import.h"

#include <fcntl.h>
#include <sys/file.h>

#include <algorithm>
#include "base/json.h"
#include "base/steady_clock.h"
#include "engine/sandbox/clock_record.h"
#include "engine/sandbox/file_records.h"
#include "engine/sandbox/hibernation.h"
#include "engine/sandbox/manifest.h"
#include "engine/sandbox/older_owners.h"
#include "engine/sandbox/state_folder.h"
#include "engine/templates/records.h"
#include "jobs/folder.h"
#include "server/cluster/job_records.h"
#include "server/cluster/trees.h"

namespace blastcell::cluster {
namespace {

bool IsOfOneHost(const std::string& kind) {
  return kind == sandbox::LayerRecord::kKind || kind == sandbox::BootFileRecord::kKind ||
         kind == sandbox::ClockRecord::kKind || kind == store::kMigrationKind;
}

Status CopyAuthority(Fleet& fleet, const Path& home) {
  const std::string ours = TRY(ReadFile(home / "network/authority.pem"));
  if (TRY(fleet.AgreeOnAuthority(ours)) == ours) return {};
  return Fail(Fault::kConflict,
              "this host's guests trust another certificate authority than the cluster's; import "
              "before the cluster's first worker starts, or use `blastcell snapshot export`");
}

// The cluster has a steady clock of its own.
int64_t EndOnWallClock(int64_t end) { return end == 0 ? 0 : WallTimeOf(end); }

// Copies records one by one, each after the files that it names.
class Importer {
 public:
  Importer(Fleet& fleet, sandbox::Snapshots& snapshots, const Path& home)
      : fleet_(fleet), snapshots_(snapshots), home_(home) {}

  // False if there is nothing left of it to copy.
  Expected<bool> Copy(const store::Change& record, const Revision& place) {
    const Json body = TRY(store::Decode(record));
    if (record.kind == sandbox::Manifest::kKind) {
      return CopySnapshot(TRY(store::FromBody<sandbox::Manifest>(body, record.id)), place);
    }
    if (record.kind == JobRecord::kKind) {
      auto job = TRY(store::FromBody<jobs::Record>(body, record.id));
      return CopyJob({std::move(job)}, place);
    }
    if (record.kind == sandbox::Hibernation::kKind) {
      auto hibernation = TRY(store::FromBody<sandbox::Hibernation>(body, record.id));
      hibernation.expires_at = EndOnWallClock(hibernation.expires_at);
      TRY(fleet_.records.Swap(place, hibernation));
    } else {
      TRY(fleet_.records.SwapText(record.kind, place, record.body));
    }
    return true;
  }

 private:
  Expected<bool> CopySnapshot(sandbox::Manifest manifest, const Revision& place) {
    const Expected<sandbox::SnapshotPtr> snapshot = snapshots_.Get(manifest.id);
    if (!snapshot && snapshot.error().fault == Fault::kNotFound) return false;  // It has expired.
    if (!snapshot) return Failure(snapshot.error());
    std::vector<Path> files;
    for (const std::string& file : sandbox::FileIdsOf((*snapshot)->lineage)) {
      files.push_back(snapshots_.FilePath(file));
    }
    const auto held = TRY(fleet_.files.Publish(sandbox::LayersOf(**snapshot), files));
    manifest.expires_at = EndOnWallClock(manifest.expires_at);
    TRY(fleet_.records.Swap(place, manifest));
    return true;
  }

  Expected<bool> CopyJob(JobRecord job, const Revision& place) {
    using model::JobState;
    const jobs::Folder folder(home_, job.id);
    if (!Exists(folder.inputs())) return false;  // Nobody was told of this job.
    const LeasePtr writing = TRY(fleet_.gate.EnterToWrite());
    job.cluster.inputs = TRY(PutTree(fleet_.chunks, folder.inputs()));
    if (job.state == JobState::kRunning) job.state = JobState::kQueued;
    if (job.state == JobState::kDone)
      job.cluster.output = TRY(PutTree(fleet_.chunks, folder.output()));
    TRY(WriteGate::Check(*writing));
    TRY(fleet_.records.Swap(place, job));
    if (job.state == JobState::kQueued) TRY(PostTicket(fleet_, job));
    return true;
  }

  Fleet& fleet_;
  sandbox::Snapshots& snapshots_;
  const Path& home_;
};

}  // namespace

Expected<std::map<std::string, int64_t>> Import(const Settings& settings, const Path& home,
                                                const Progress& progress) {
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
    return record.kind == sandbox::Manifest::kKind
               ? 0
               : (record.kind == templates::StepRecord::kKind ? 1 : 2);
  });
  const TempFolder scratch = TRY(TempFolder::Create(home / "scratch"));
  Settings uncached = settings;
  uncached.cache_bytes = 0;
  const auto fleet = TRY(Fleet::Join(uncached, scratch.path()));
  TRY(CopyAuthority(*fleet, home));

  Importer importer(*fleet, *snapshots, home);
  std::map<std::string, int64_t> counts;
  for (const store::Change& record : all) {
    const Records::Entry old = TRY(fleet->records.GetEntry(record.kind, record.id));
    if (old.body) continue;
    progress(Cat(record.kind, " ", record.id));
    const Expected<bool> copied = importer.Copy(record, old);
    if (!copied) return Within(record.id, copied.error());
    if (*copied) ++counts[record.kind];
  }
  return counts;
}

}  // namespace blastcell::cluster

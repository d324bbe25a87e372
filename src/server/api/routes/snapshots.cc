// Snapshots, and their export and import.
#include "base/steady_clock.h"
#include "engine/sandbox/guest.h"
#include "engine/sandbox/hibernation.h"
#include "engine/sandbox/manifest.h"
#include "server/api/ownership.h"
#include "server/api/sandboxes.h"

namespace blastcell::api {
namespace {

Expected<Snapshot> KeepForCaller(Services& services, Call& call,
                                 const std::shared_ptr<sandbox::Snapshot>& snapshot,
                                 const SnapshotRequest& request) {
  const std::optional<Millis> ttl = InMillis(request.ttl_seconds);
  snapshot->kept_for = sandbox::KeptFor::kUser;
  snapshot->owner = call.caller().name;
  snapshot->expires_at = ttl ? SteadyMillis() + ttl->count() : 0;
  for (const auto& [key, value] : request.metadata) snapshot->metadata[key] = value;
  TRY(services.snapshots.Keep(snapshot));
  call.Note(snapshot->id);
  return SnapshotOf(*snapshot);
}

Expected<Snapshot> TakeSnapshot(Services& services, Call& call, sandbox::Sandbox& box,
                                Body<SnapshotRequest> body) {
  PrepareToStore(box, services.snapshots.layer_folder());
  const auto snapshot = TRY(box.Capture());
  return KeepForCaller(services, call, snapshot, *body);
}

Expected<Snapshot> ReceiveSnapshot(Services& services, Call& call) {
  const auto snapshot =
      TRY(sandbox::ImportSnapshot(services.snapshots, call.Upload(kMaxImportBytes)));
  return KeepForCaller(services, call, snapshot, {});
}

Expected<std::vector<Snapshot>> ListSnapshots(Services& services, Query<SnapshotQuery> query) {
  std::vector<Snapshot> all;
  for (const sandbox::SnapshotInfo& info : TRY(services.snapshots.List())) {
    if (IsInternal(info) && !query->all) continue;
    if (query->sandbox_id && *query->sandbox_id != info.sandbox_id) continue;
    if (HasAll(info.metadata, query->meta)) all.push_back(SnapshotOf(info));
  }
  return all;
}

Expected<Snapshot> ShowSnapshot(Services& services, Call& call) {
  const sandbox::SnapshotPtr snapshot = TRY(services.snapshots.Get(call.Param("id")));
  return SnapshotOf(*snapshot);
}

Status SendSnapshot(Services& services, Call& call) {
  const sandbox::SnapshotPtr snapshot = TRY(UsableSnapshot(services, call, call.Param("id")));
  return ExportSnapshot(services.snapshots, *snapshot, call.ReplyAttachment());
}

Status DeleteSnapshot(Services& services, Call& call) {
  const std::string& id = call.Param("id");
  // By its record, so that one whose files are damaged can go too, and by an admin even without it.
  const auto manifest = store::Read<sandbox::Manifest>(services.store, id);
  if (!manifest && manifest.error().fault != Fault::kConflict) return Failure(manifest.error());
  const sandbox::SnapshotInfo info = manifest.value_or(sandbox::Manifest()).Info();
  std::vector<store::Change> also;
  if (info.kept_for == sandbox::KeptFor::kSandbox) {
    // A sandbox whose record is damaged cannot be deleted in any other way.
    const auto record = store::Read<sandbox::Hibernation>(services.store, info.sandbox_id);
    if (!record && record.error().fault == Fault::kConflict) {
      also = {{sandbox::Hibernation::kKind, info.sandbox_id, ""}};
    }
  }
  if (IsInternal(info) && also.empty()) {
    return Fail(Fault::kConflict, "this snapshot belongs to a ", NameOf(info.kept_for),
                "; remove that");
  }
  TRY(RequireOwner(call, info.owner, "snapshot " + id));
  return services.snapshots.Remove(id, std::move(also));
}

}  // namespace

void AddSnapshotsRoutes(Router& router) {
  router.Add({.method = "POST",
              .path = "/v1/sandboxes/{id}/snapshots",
              .role = Role::kSubmit,
              .summary = "Store memory, processes and disk, while the guest runs on",
              .status = 201},
             TakeSnapshot);
  router.Add({.method = "GET",
              .path = "/v1/snapshots",
              .role = Role::kRead,
              .summary = "List snapshots; `all` adds those of templates and hibernated sandboxes"},
             ListSnapshots);
  router.Add({.method = "GET",
              .path = "/v1/snapshots/{id}",
              .role = Role::kRead,
              .summary = "Describe a snapshot"},
             ShowSnapshot);
  router.Add({.method = "DELETE",
              .path = "/v1/snapshots/{id}",
              .role = Role::kSubmit,
              .summary = "Delete a snapshot; what was made from it is unharmed",
              .status = 204},
             DeleteSnapshot);
  router.Add({.method = "GET",
              .path = "/v1/snapshots/{id}/export",
              .role = Role::kSubmit,
              .summary = "A snapshot and all that it needs, as one checksummed file",
              .media = kOctetStream},
             SendSnapshot);
  router.Add({.method = "POST",
              .path = "/v1/snapshots/import",
              .role = Role::kAdmin,
              .summary = "Read an exported snapshot",
              .upload = true,
              .status = 201},
             ReceiveSnapshot);
}

}  // namespace blastcell::api

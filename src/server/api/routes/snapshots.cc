// Snapshots, and their export and import.
#include "base/json.h"
#include "base/steady_clock.h"
#include "base/text.h"
#include "engine/sandbox/guest.h"
#include "server/api/ownership.h"
#include "server/api/sandboxes.h"
#include "engine/sandbox/hibernation.h"
#include "engine/sandbox/manifest.h"

namespace blastcell::api {
namespace {

constexpr uint64_t kMaxImportBytes = uint64_t{256} << 30;

Status KeepAndReply(Services& services, Call& call,
                    const std::shared_ptr<sandbox::Snapshot>& snapshot) {
  const auto ttl = Seconds(call.body(), "ttl_seconds");
  snapshot->kept_for = sandbox::KeptFor::kUser;
  snapshot->owner = call.caller().name;
  snapshot->expires_at = ttl ? SteadyMillis() + ttl->count() : 0;
  for (const auto& [key, value] : RequestedOptions(call).metadata) {
    snapshot->metadata[key] = value;
  }
  TRY(services.snapshots.Keep(snapshot));
  call.Note(snapshot->id);
  return call.Reply(201, SnapshotJson(*snapshot));
}

Status Take(Services& services, Call& call, sandbox::Sandbox& box) {
  PrepareToStore(box, services.snapshots.layer_folder());
  const auto snapshot = TRY(box.Capture());
  return KeepAndReply(services, call, snapshot);
}

Status Import(Services& services, Call& call) {
  const auto snapshot =
      TRY(sandbox::ImportSnapshot(services.snapshots, call.Upload(kMaxImportBytes)));
  return KeepAndReply(services, call, snapshot);
}

Status List(Services& services, Call& call) {
  Json all = Json::array();
  for (const sandbox::SnapshotInfo& info : TRY(services.snapshots.List())) {
    const bool internal = info.kept_for == sandbox::KeptFor::kTemplate || info.kept_for == sandbox::KeptFor::kSandbox;
    Json one = SnapshotJson(info);
    if ((!internal || call.QueryFlag("all")) && MatchesMetaQuery(call, one) &&
        call.Query("sandbox_id", info.sandbox_id) == info.sandbox_id) {
      all.push_back(std::move(one));
    }
  }
  return call.Reply(200, all);
}

Status Show(Services& services, Call& call) {
  const sandbox::SnapshotPtr snapshot = TRY(services.snapshots.Get(call.Param("id")));
  return call.Reply(200, SnapshotJson(*snapshot));
}

Status Export(Services& services, Call& call) {
  sandbox::Snapshots& snapshots = services.snapshots;
  const sandbox::SnapshotPtr snapshot = TRY(snapshots.Get(call.Param("id")));
  if (snapshot->kept_for != sandbox::KeptFor::kTemplate) {
    TRY(RequireOwner(call, snapshot->owner, "snapshot " + snapshot->id));
  }
  call.SetHeader("Content-Disposition", "attachment");
  return ExportSnapshot(snapshots, *snapshot, call.ReplyStream("application/octet-stream"));
}

Status Delete(Services& services, Call& call) {
  const std::string& id = call.Param("id");
  // By its record, so that one whose files are damaged can go too, and by an admin even without it.
  const auto manifest = store::Read<sandbox::Manifest>(services.store, id);
  if (!manifest && manifest.error().fault != Fault::kConflict) return Failure(manifest.error());
  const sandbox::SnapshotInfo info = manifest.value_or(sandbox::Manifest()).Info();
  std::vector<store::Change> also;
  if (info.kept_for ==
      sandbox::KeptFor::kSandbox) {  // One whose record is damaged cannot be deleted in any other way.
    const auto sleeper = store::Read<sandbox::Hibernation>(services.store, info.sandbox_id);
    if (!sleeper && sleeper.error().fault == Fault::kConflict)
      also = {{"sandbox", info.sandbox_id, ""}};
  }
  if (info.kept_for == sandbox::KeptFor::kTemplate || (info.kept_for == sandbox::KeptFor::kSandbox && also.empty())) {
    return Fail(Fault::kConflict, "this snapshot belongs to a ", NameOf(info.kept_for), "; remove that");
  }
  TRY(RequireOwner(call, info.owner, "snapshot " + id));
  return services.snapshots.Remove(id, std::move(also));
}

}  // namespace

void AddSnapshotsRoutes(Router& router) {
  router.Define("Snapshot", R"({"required": ["id", "sandbox_id", "created_at"], "properties": {
    "id": "string", "sandbox_id": "string", "parent_id": "string", "template": "string",
    "generation": "string", "keeper": "string", "owner": "string", "backend": "string", "size_bytes": "integer",
    "metadata": {"type": "object", "additionalProperties": "string"},
    "created_at": "string", "expires_at": "string"}})");
  router.Add({.method = "POST",
              .path = "/v1/sandboxes/{id}/snapshots",
              .role = Role::kSubmit,
              .summary = "Store memory, processes and disk, while the guest runs on",
              .body = R"({"additionalProperties": false,
                "properties": {"metadata": "Metadata", "ttl_seconds": "Ttl"}})",
              .status = 201,
              .reply = "Snapshot"},
             Take);
  router.Add({.method = "GET",
              .path = "/v1/snapshots",
              .role = Role::kRead,
              .summary = "List snapshots; `all` adds those of templates and hibernated sandboxes",
              .query = R"({"properties": {"sandbox_id": "string", "meta": "[string]",
                "all": "boolean"}})",
              .reply = "[Snapshot]"},
             List);
  router.Add({.method = "GET",
              .path = "/v1/snapshots/{id}",
              .role = Role::kRead,
              .summary = "Describe a snapshot",
              .reply = "Snapshot"},
             Show);
  router.Add({.method = "DELETE",
              .path = "/v1/snapshots/{id}",
              .role = Role::kSubmit,
              .summary = "Delete a snapshot; what was made from it is unharmed",
              .status = 204},
             Delete);
  router.Add({.method = "GET",
              .path = "/v1/snapshots/{id}/export",
              .role = Role::kSubmit,
              .summary = "A snapshot and all that it needs, as one checksummed file",
              .media = "application/octet-stream"},
             Export);
  router.Add({.method = "POST",
              .path = "/v1/snapshots/import",
              .role = Role::kAdmin,
              .summary = "Read an exported snapshot",
              .upload = true,
              .status = 201,
              .reply = "Snapshot"},
             Import);
}

}  // namespace blastcell::api

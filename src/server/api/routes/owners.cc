// Handing a sandbox or a snapshot to another key.
#include <algorithm>

#include "base/json.h"
#include "base/text.h"
#include "server/api/server.h"
#include "server/api/services.h"

namespace blastcell::api {
namespace {

Expected<std::string> NewOwner(Services& services, Call& call) {
  std::string name = Text(call.body(), "owner");
  call.Note(name);
  if (std::ranges::count(services.server.keys().List(), name, &Key::name) > 0) return name;
  return Fail(Fault::kBadInput, "there is no key '", Printable(name), "'");
}

Status GiveSandbox(Services& services, Call& call) {
  const std::string owner = TRY(NewOwner(services, call));
  return services.lab.SetOwner(call.Param("id"), owner);
}

Status GiveSnapshot(Services& services, Call& call) {
  const std::string owner = TRY(NewOwner(services, call));
  return services.snapshots.Change(call.Param("id"),
                                   [&](sandbox::SnapshotInfo& info) { info.owner = owner; });
}

}  // namespace

void AddOwnersRoutes(Router& router) {
  const auto add = [&](const char* path, const char* summary, Status (*handler)(Services&, Call&)) {
    router.Add({.method = "PUT",
                .path = path,
                .role = Role::kAdmin,
                .summary = summary,
                .body = R"({"additionalProperties": false, "required": ["owner"],
                  "properties": {"owner": {"type": "string", "maxLength": 64}}})",
                .status = 204},
               handler);
  };
  add("/v1/sandboxes/{id}/owner", "Give a sandbox to the key with this name", GiveSandbox);
  add("/v1/snapshots/{id}/owner", "Give a snapshot to the key with this name", GiveSnapshot);
}

}  // namespace blastcell::api

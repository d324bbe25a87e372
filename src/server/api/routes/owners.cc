// Handing a sandbox or a snapshot to another key.
#include <algorithm>

#include "base/text.h"
#include "server/api/server.h"
#include "server/api/services.h"

namespace blastcell::api {
namespace {

Status CheckNewOwner(Services& services, Call& call, const std::string& name) {
  call.Note(name);
  if (std::ranges::count(services.server.keys().List(), name, &Key::name) > 0) return {};
  return Fail(Fault::kBadInput, "there is no key '", Printable(name), "'");
}

Status GiveSandbox(Services& services, Call& call, Body<OwnerRequest> body) {
  TRY(CheckNewOwner(services, call, body->owner));
  return services.lab.SetOwner(call.Param("id"), body->owner);
}

Status GiveSnapshot(Services& services, Call& call, Body<OwnerRequest> body) {
  TRY(CheckNewOwner(services, call, body->owner));
  return services.snapshots.Change(call.Param("id"),
                                   [&](sandbox::SnapshotInfo& info) { info.owner = body->owner; });
}

}  // namespace

void AddOwnersRoutes(Router& router) {
  router.Add({.method = "PUT",
              .path = "/v1/sandboxes/{id}/owner",
              .summary = "Give a sandbox to the key with this name",
              .status = 204},
             GiveSandbox);
  router.Add({.method = "PUT",
              .path = "/v1/snapshots/{id}/owner",
              .summary = "Give a snapshot to the key with this name",
              .status = 204},
             GiveSnapshot);
}

}  // namespace blastcell::api

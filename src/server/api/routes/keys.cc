// API keys and the audit log.
#include "server/api/server.h"
#include "server/api/services.h"

namespace blastcell::api {
namespace {

Expected<NewKey> CreateKey(Services& services, Call& call, Body<KeyRequest> body) {
  call.Note(Cat(body->name, " ", NameOf(body->role)));
  const std::string secret = TRY(services.server.keys().Create(body->name, body->role));
  return NewKey{body->name, body->role, secret};
}

Expected<std::vector<KeyInfo>> ListKeys(Services& services) {
  const std::vector<Key> keys = services.server.keys().List();
  return std::vector<KeyInfo>(keys.begin(), keys.end());
}

Expected<CallerInfo> ShowCaller(Services& services, Call& call) {
  return CallerInfo{call.caller().name, call.caller().role,
                    services.server.MayFetch(call.caller())};
}

Status RevokeKey(Services& services, Call& call) {
  call.OutliveKey();
  Status revoked = services.server.keys().Revoke(call.Param("name"));
  services.server.open_calls().CutRevoked();
  return revoked;
}

Expected<std::vector<AuditEntry>> ShowAudit(Services& services, Query<AuditQuery> query) {
  return services.server.audit().Tail(query->tail);
}

}  // namespace

void AddKeysRoutes(Router& router) {
  router.Add({.method = "POST",
              .path = "/v1/keys",
              .summary = "Make a key, which is shown this once",
              .status = 201},
             CreateKey);
  router.Add({.method = "GET", .path = "/v1/keys", .summary = "List keys"}, ListKeys);
  router.Add({.method = "DELETE",
              .path = "/v1/keys/{name}",
              .summary = "Revoke a key, and end its calls and forwards",
              .status = 204},
             RevokeKey);
  router.Add({.method = "GET",
              .path = "/v1/caller",
              .role = Role::kRead,
              .summary = "The name and the role of this call's key"},
             ShowCaller);
  router.Add({.method = "GET", .path = "/v1/audit", .summary = "The end of the audit log"},
             ShowAudit);
}

}  // namespace blastcell::api

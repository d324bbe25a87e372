// API keys and the audit log.
#include "base/json.h"
#include "server/api/server.h"
#include "server/api/services.h"

namespace blastcell::api {
namespace {

Status Create(Services& services, Call& call) {
  const std::string name = Text(call.body(), "name");
  const std::string role = Text(call.body(), "role", "admin");
  call.Note(name + " " + role);
  const std::string secret = TRY(services.server.keys().Create(name, RoleNamed(role)));
  return call.Reply(201, {{"name", name}, {"role", role}, {"key", secret}});
}

Status List(Services& services, Call& call) {
  Json all = Json::array();
  for (const Key& key : services.server.keys().List()) {
    all.push_back({{"name", key.name}, {"role", NameOf(key.role)}, {"created_at", key.created_at}});
  }
  return call.Reply(200, all);
}

Status Revoke(Services& services, Call& call) {
  call.OutliveKey();
  Status revoked = services.server.keys().Revoke(call.Param("name"));
  services.server.open_calls().CutRevoked();
  return revoked;
}

Status Audit(Services& services, Call& call) {
  return call.Reply(200, TRY(services.server.audit().Tail(call.QueryInteger("tail", 100))));
}

}  // namespace

void AddKeysRoutes(Router& router) {
  router.Add({.method = "POST",
              .path = "/v1/keys",
              .summary = "Make a key, which is shown this once",
              .body = R"({"additionalProperties": false, "required": ["name"], "properties": {
                "name": "string", "role": {"enum": ["read", "submit", "admin"]}}})",
              .status = 201,
              .reply = R"({"properties": {"name": "string", "role": "string", "key": "string"}})"},
             Create);
  router.Add({.method = "GET",
              .path = "/v1/keys",
              .summary = "List keys",
              .reply = R"({"type": "array", "items": {"properties": {"name": "string",
                "role": "string", "created_at": "string"}}})"},
             List);
  router.Add({.method = "DELETE",
              .path = "/v1/keys/{name}",
              .summary = "Revoke a key, and end its calls and forwards",
              .status = 204},
             Revoke);
  router.Add({.method = "GET",
              .path = "/v1/audit",
              .summary = "The end of the audit log",
              .query = R"({"properties": {
                "tail": {"type": "integer", "minimum": 1, "maximum": 10000}}})",
              .reply = "[object]"},
             Audit);
}

}  // namespace blastcell::api

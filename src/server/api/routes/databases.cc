// Decoy databases: sandboxes from the template `postgres`.
#include <algorithm>

#include "base/json.h"
#include "base/steady_clock.h"
#include "engine/network/address.h"
#include "engine/network/decoy.h"
#include "server/api/ownership.h"
#include "server/api/sandboxes.h"

namespace blastcell::api {
namespace {

using sandbox::Sandbox;
namespace decoy = network::decoy;

constexpr char kDatabaseHostKey[] = "database_host";  // The metadata that marks a decoy.

Json DatabaseJson(const Sandbox& box) {
  sandbox::Info info = box.Describe();
  const std::string& host = info.metadata[kDatabaseHostKey];
  return {{"id", info.id},
          {"status", NameOf(info.state)},
          {"template", info.lineage.template_name},
          {"label", info.metadata["label"]},
          {"host", host},
          {"port", decoy::kPort},
          {"database", decoy::kDatabase},
          {"username", decoy::kUser},
          {"password", decoy::kPassword},
          {"connection_url", decoy::Url(host)},
          {"expires_at", FormatTime(WallTimeOf(info.expires_at))},
          {"error", info.failure}};
}

bool IsDatabase(const Sandbox& box) {
  const sandbox::Info info = box.Describe();
  return info.lineage.template_name == decoy::kTemplate && info.metadata.contains(kDatabaseHostKey);
}

auto WithDatabase(Status (*handler)(Services&, Call&, Sandbox&)) {
  return [handler](Services& all, Call& call, Sandbox& box) {
    return IsDatabase(box) ? handler(all, call, box)
                           : Fail(Fault::kNotFound, box.id(), " is not a database");
  };
}

Status CreateDatabase(Services& services, Call& call) {
  const Json& body = call.body();
  const std::string host = network::CanonicalHost(Text(body, "host", decoy::kHost));
  if (!network::IsHostName(host)) return Fail(Fault::kBadInput, "host must be a host name");
  sandbox::SandboxPtr client;
  if (const std::string id = Text(body, "sandbox_id"); !id.empty()) {
    client = TRY(services.lab.Find(id));
    TRY(Enter(services, call, *client));
  }
  const sandbox::SnapshotPtr origin =
      TRY(services.catalog.Resolve(decoy::kTemplate, call.progress()));

  sandbox::Options options = RequestedOptions(call);
  if (client && !TtlOf(body)) {
    options.ttl = std::max<Millis>(Millis(client->Describe().expires_at - SteadyMillis()), 1s);
  }
  options.network.mode = "none";
  options.progress = call.progress();
  options.metadata[kDatabaseHostKey] = host;
  options.metadata["label"] = Text(body, "label");
  const sandbox::SandboxPtr made = TRY(services.lab.Create(origin, std::move(options)));
  sandbox::ScopedSandbox database(services.lab, made);
  if (client) TRY(services.lab.Connect(*client, host, made->id()));
  call.Note(made->id());
  TRY(call.Reply(201, DatabaseJson(*made)));
  database.Release();
  return {};
}

Status ListDatabases(Services& services, Call& call) {
  Json items = Json::array();
  for (const sandbox::SandboxPtr& box : services.lab.List()) {
    if (IsDatabase(*box)) items.push_back(DatabaseJson(*box));
  }
  return call.Reply(200, {{"items", items}, {"count", items.size()}});
}

Status ShowDatabase(Services&, Call& call, Sandbox& box) {
  return call.Reply(200, DatabaseJson(box));
}
Status DeleteDatabase(Services& services, Call&, Sandbox& box) {
  return services.lab.Delete(box.id());
}

}  // namespace

void AddDatabasesRoutes(Router& router) {
  router.Define("Database", R"({"required": ["id", "status", "connection_url"], "properties": {
    "id": "string", "status": "string", "template": "string", "label": "string", "host": "string",
    "port": "integer", "database": "string", "username": "string", "password": "string",
    "connection_url": "string", "expires_at": "string", "error": "string"}})");
  router.Add(
      {.method = "POST",
       .path = "/v1/databases",
       .role = Role::kSubmit,
       .summary = "Start a decoy PostgreSQL, which the sandbox `sandbox_id` reaches as `host`",
       .body = R"({"additionalProperties": false, "properties": {
                "sandbox_id": "string", "host": "string", "label": "string", "ttl_seconds": "Ttl",
                "metadata": "Metadata",
                "size": {"type": "string", "description": "Ignored."},
                "always_on": {"type": "boolean", "description": "Ignored."},
                "cpu": {"type": "integer", "description": "Ignored."},
                "memory_mb": {"type": "integer", "description": "Ignored."}}})",
       .status = 201,
       .reply = "Database"},
      CreateDatabase);
  router.Add({.method = "GET",
              .path = "/v1/databases",
              .role = Role::kRead,
              .summary = "List the decoy databases",
              .reply = R"({"properties": {"items": "[Database]", "count": "integer"}})"},
             ListDatabases);
  for (const char* path : {"/v1/databases/{id}", "/v1/databases/{id}/connection"}) {
    router.Add({.method = "GET",
                .path = path,
                .role = Role::kRead,
                .summary = "Describe a decoy database, and how a linked sandbox connects to it",
                .reply = "Database"},
               WithDatabase(ShowDatabase));
  }
  router.Add({.method = "DELETE",
              .path = "/v1/databases/{id}",
              .role = Role::kSubmit,
              .summary = "Delete a decoy database",
              .status = 204},
             WithDatabase(DeleteDatabase));
}

}  // namespace blastcell::api

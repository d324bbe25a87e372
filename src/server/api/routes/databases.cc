// Decoy databases: sandboxes from the template `postgres`.
#include <algorithm>

#include "base/steady_clock.h"
#include "engine/network/address.h"
#include "engine/network/decoy.h"
#include "server/api/ownership.h"
#include "server/api/sandboxes.h"
#include "server/client/messages/network.h"

namespace blastcell::api {
namespace {

namespace decoy = network::decoy;

constexpr char kDatabaseHostKey[] = "database_host";  // The metadata that marks a decoy.
constexpr char kDatabaseLabelKey[] = "label";

Expected<Database> ShowDatabase(sandbox::Sandbox& box) {
  sandbox::Info info = box.Describe();
  if (info.lineage.template_name != decoy::kTemplate || !info.metadata.contains(kDatabaseHostKey)) {
    return Fail(Fault::kNotFound, box.id(), " is not a database");
  }
  const std::string& host = info.metadata[kDatabaseHostKey];
  return Database{.id = info.id,
                  .status = info.state,
                  .template_ = info.lineage.template_name,
                  .label = info.metadata[kDatabaseLabelKey],
                  .host = host,
                  .port = decoy::kPort,
                  .database = decoy::kDatabase,
                  .username = decoy::kUser,
                  .password = decoy::kPassword,
                  .connection_url = decoy::Url(host),
                  .expires_at = FormatTime(WallTimeOf(info.expires_at)),
                  .error = info.failure};
}

Expected<Database> CreateDatabase(Services& services, Call& call, Body<DatabaseRequest> body) {
  const std::string host = network::CanonicalHost(body->host.value_or(decoy::kHost));
  if (!network::IsHostName(host)) return Fail(Fault::kBadInput, "host must be a host name");
  sandbox::SandboxPtr client;
  if (!body->sandbox_id.empty()) {
    client = TRY(services.lab.Find(body->sandbox_id));
    TRY(Enter(services, call, *client));
  }
  const sandbox::SnapshotPtr origin =
      TRY(services.catalog.Resolve(decoy::kTemplate, call.progress()));

  sandbox::Options options = OptionsFor(call, body->metadata, std::nullopt);
  if (body->ttl_seconds) {
    options.ttl = InMillis(*body->ttl_seconds);
  } else if (client) {
    options.ttl = std::max<Millis>(Millis(client->Describe().expires_at - SteadyMillis()), 1s);
  }
  options.network.mode = "none";
  options.progress = call.progress();
  options.metadata[kDatabaseHostKey] = host;
  options.metadata[kDatabaseLabelKey] = body->label;
  const sandbox::SandboxPtr made = TRY(services.lab.Create(origin, std::move(options)));
  KeepIfDelivered(services, call, {made});
  if (client) TRY(services.lab.Connect(*client, host, made->id()));
  call.Note(made->id());
  return ShowDatabase(*made);
}

Expected<DatabaseList> ListDatabases(Services& services) {
  DatabaseList list;
  for (const sandbox::SandboxPtr& box : services.lab.List()) {
    if (auto database = ShowDatabase(*box)) list.items.push_back(std::move(*database));
  }
  list.count = list.items.size();
  return list;
}

Status DeleteDatabase(Services& services, sandbox::Sandbox& box) {
  TRY(ShowDatabase(box));
  return services.lab.Delete(box.id());
}

}  // namespace

void AddDatabasesRoutes(Router& router) {
  router.Add(
      {.method = "POST",
       .path = "/v1/databases",
       .role = Role::kSubmit,
       .summary = "Start a decoy PostgreSQL, which the sandbox `sandbox_id` reaches as `host`",
       .status = 201},
      CreateDatabase);
  router.Add({.method = "GET",
              .path = "/v1/databases",
              .role = Role::kRead,
              .summary = "List the decoy databases"},
             ListDatabases);
  for (const char* path : {"/v1/databases/{id}", "/v1/databases/{id}/connection"}) {
    router.Add({.method = "GET",
                .path = path,
                .role = Role::kRead,
                .summary = "Describe a decoy database, and how a linked sandbox connects to it"},
               ShowDatabase);
  }
  router.Add({.method = "DELETE",
              .path = "/v1/databases/{id}",
              .role = Role::kSubmit,
              .summary = "Delete a decoy database",
              .status = 204},
             DeleteDatabase);
}

}  // namespace blastcell::api

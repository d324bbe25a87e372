// The workers of a cluster.
#include "base/text.h"
#include "server/api/services.h"
#include "server/cluster/fleet.h"

namespace blastcell::api {
namespace {

Expected<std::vector<Json>> WorkersOf(Services& services) {
  return services.fleet != nullptr ? services.fleet->Workers() : std::vector<Json>();
}

Status List(Services& services, Call& call) {
  std::vector<Json> workers = TRY(WorkersOf(services));
  for (Json& worker : workers) {
    for (const char* name : {"run", "folder", "warm", "lease_ms", "lab"}) worker.erase(name);
  }
  return call.Reply(200, workers);
}

Status Drain(Services& services, Call& call) {
  const std::string name = Lower(call.Param("id"));
  for (const Json& worker : TRY(WorkersOf(services))) {
    if (Text(worker, "id") != name) continue;
    if (Text(worker, "state") == "lost")
      return Fail(Fault::kConflict, "the worker ", name, " is lost");
    const auto told =
        services.fleet->switchboard.Call(Text(worker, "run"), "drain", Json::object());
    if (told) return {};
    // One with nothing to finish may have gone before its answer got out.
    const Json now = TRY(services.fleet->records.Get(cluster::kWorkerKind, name)).body;
    if (now.is_null() || Text(now, "state") == "draining") return {};
    return Failure(told.error());
  }
  return Fail(Fault::kNotFound, "there is no worker ", Printable(name.substr(0, 100)));
}

}  // namespace

void AddWorkersRoutes(Router& router) {
  router.Define("Worker", R"({"required": ["id", "state"], "properties": {
    "id": "string", "host": "string", "state": {"enum": ["starting", "ready", "draining", "lost"]},
    "version": "string", "backend": "string", "hardware_isolation": "boolean", "cpus": "integer",
    "slots": "integer", "jobs": "[string]", "sandboxes": "integer", "has_room": "boolean",
    "free_memory_bytes": "integer", "cache_bytes": "integer", "fetched_bytes": "integer",
    "started_at": "string", "seen_at": "string"}})");
  router.Add({.method = "GET",
              .path = "/v1/workers",
              .role = Role::kRead,
              .summary = "List a cluster's workers; a single host has none",
              .reply = "[Worker]"},
             List);
  router.Add({.method = "POST",
              .path = "/v1/workers/{id}/drain",
              .summary = "Have a worker finish its jobs, move its sandboxes and exit",
              .status = 204},
             Drain);
}

}  // namespace blastcell::api

// The server itself: what it runs on, its housekeeping, and its end.
#include "server/api/server.h"

#include <unistd.h>

#include <thread>

#include "base/install.h"
#include "base/json.h"
#include "server/api/retention.h"

namespace blastcell::api {
namespace {

Status Show(Services& services, Call& call) {
  const ServerSettings& settings = services.server.settings();
  return call.Reply(200, {{"version", Version()},
                          {"pid", getpid()},
                          {"private", settings.is_private},
                          {"url", services.server.url()},
                          {"build", settings.build_stamp},
                          {"settings", settings.settings_stamp}});
}

Status ShowPlatform(Services& services, Call& call) {
  const sandbox::Platform platform = TRY(services.lab.ChoosePlatform({}));
  return call.Reply(200, {{"backend", platform.backend},
                          {"version", platform.version},
                          {"hardware_isolation", platform.hardware_isolation},
                          {"isolation", platform.isolation},
                          {"reasons", platform.reasons}});
}

// The caller's own previous call may still be winding up.
bool OthersAreCalling(const Server& server) {
  for (const Deadline deadline = After(200ms); server.active_calls() > 1;) {
    if (Now() > deadline) return true;
    std::this_thread::sleep_for(2ms);
  }
  return false;
}

Status Stop(Services& services, Call& call) {
  if (Flag(call.body(), "only_if_unused")) {
    if (!services.server.settings().is_private) {
      return Fail(Fault::kConflict, "another `blastcell serve` is using this state folder");
    }
    if (OthersAreCalling(services.server) || services.InUse()) {
      return Fail(Fault::kConflict,
                  "the private server has sandboxes or jobs; `blastcell stop` ends it");
    }
  }
  Status replied = call.ReplyEmpty();
  services.server.RequestStop();
  return replied;
}

Status Collect(Services& services, Call& call) {
  const sandbox::Freed freed = TRY(CollectGarbage(services));
  return call.Reply(200, {{"snapshots", freed.snapshots},
                          {"files", freed.files},
                          {"bytes", freed.bytes},
                          {"notes", freed.notes}});
}

}  // namespace

void AddServerRoutes(Router& router) {
  router.Add({.method = "GET",
              .path = "/v1/server",
              .role = Role::kRead,
              .summary = "Describe this server",
              .reply = R"({"properties": {"version": "string", "pid": "integer",
                "private": "boolean", "url": "string", "build": "string", "settings": "string"}})"},
             Show);
  router.Add({.method = "GET",
              .path = "/v1/platform",
              .role = Role::kRead,
              .summary = "The back end and its isolation; 409 until a first guest has decided it",
              .reply = R"({"properties": {"backend": "string", "version": "string",
                "hardware_isolation": "boolean", "isolation": "string", "reasons": "[string]"}})"},
             ShowPlatform);
  router.Add({.method = "POST",
              .path = "/v1/server/stop",
              .summary = "End the server; jobs and hibernated sandboxes wait for the next",
              .body = R"({"additionalProperties": false,
                "properties": {"only_if_unused": "boolean"}})",
              .status = 204},
             Stop);
  router.Add({.method = "POST",
              .path = "/v1/gc",
              .summary = "Free what no sandbox, snapshot, template or stored report needs",
              .reply = R"({"properties": {"snapshots": "integer", "files": "integer",
                "bytes": "integer", "notes": "[string]"}})"},
             Collect);
}

}  // namespace blastcell::api

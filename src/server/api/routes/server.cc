// The server itself: what it runs on, its housekeeping, and its end.
#include "server/api/server.h"

#include <unistd.h>

#include <thread>

#include "base/install.h"
#include "engine/sandbox/admission.h"
#include "server/api/retention.h"
#include "server/client/messages/server.h"

namespace blastcell::api {
namespace {

Expected<ServerInfo> ShowServer(Services& services) {
  const ServerSettings& settings = services.server.settings();
  return ServerInfo{.version = std::string(Version()),
                    .pid = getpid(),
                    .private_ = settings.is_private,
                    .url = services.server.url(),
                    .build = settings.build_stamp,
                    .settings = settings.settings_stamp};
}

Expected<ServerLoad> ShowLoad(Services& services) {
  std::error_code error;
  const std::filesystem::space_info disk = std::filesystem::space(services.settings.home, error);
  if (error) return Fail(Fault::kLab, "the state folder's disk: ", error.message());
  const jobs::Runner::Load jobs = services.jobs.load();
  return ServerLoad{.queued = jobs.queued,
                    .running = jobs.running,
                    .memory_bytes = sandbox::TotalMemory(),
                    .free_memory_bytes = sandbox::AvailableMemory(),
                    .disk_bytes = disk.capacity,
                    .free_disk_bytes = disk.available};
}

Expected<Platform> ShowPlatform(Services& services) {
  const sandbox::Platform platform = TRY(services.lab.ChoosePlatform({}));
  return Platform{.backend = platform.backend,
                  .version = platform.version,
                  .hardware_isolation = platform.hardware_isolation,
                  .isolation = platform.isolation,
                  .reasons = platform.reasons};
}

// The caller's own previous call may still be winding up.
bool OthersAreCalling(const Server& server) {
  for (const Deadline deadline = After(200ms); server.active_calls() > 1;) {
    if (Now() > deadline) return true;
    std::this_thread::sleep_for(2ms);
  }
  return false;
}

Status StopServer(Services& services, Call& call, Body<StopRequest> body) {
  if (body->only_if_unused) {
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

Expected<Freed> FreeGarbage(Services& services) {
  const sandbox::Freed freed = TRY(CollectGarbage(services));
  return Freed{freed.snapshots, freed.files, freed.bytes, freed.notes};
}

}  // namespace

void AddServerRoutes(Router& router) {
  router.Add({.method = "GET",
              .path = "/v1/server",
              .role = Role::kRead,
              .summary = "Describe this server"},
             ShowServer);
  router.Add({.method = "GET",
              .path = "/v1/load",
              .role = Role::kRead,
              .summary = "How many jobs have not ended, and this host's memory and disk"},
             ShowLoad);
  router.Add({.method = "GET",
              .path = "/v1/platform",
              .role = Role::kRead,
              .summary = "The back end and its isolation; 409 until a first guest has decided it"},
             ShowPlatform);
  router.Add({.method = "POST",
              .path = "/v1/server/stop",
              .summary = "End the server; jobs and hibernated sandboxes wait for the next",
              .status = 204},
             StopServer);
  router.Add({.method = "POST",
              .path = "/v1/gc",
              .summary = "Free what no sandbox, snapshot, template or stored report needs"},
             FreeGarbage);
}

}  // namespace blastcell::api

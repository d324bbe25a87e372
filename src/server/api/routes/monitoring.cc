// What a monitor may ask without a key.
#include <sys/statvfs.h>

#include "base/install.h"
#include "engine/store/typed.h"
#include "model/fault_code.h"
#include "server/api/server.h"
#include "server/api/services.h"
#include "server/client/messages/server.h"

namespace blastcell::api {
namespace {

uint64_t FreeDiskBytes(const Path& home) {
  struct statvfs disk {};
  return statvfs(home.c_str(), &disk) == 0 ? disk.f_bavail * disk.f_frsize : 0;
}

Expected<Health> ShowHealth(Services& services, Call& call) {
  const bool store = store::ReadAll<jobs::Record>(services.store, {.limit = 1}).has_value();
  const bool disk = FreeDiskBytes(services.settings.home) >= services.settings.spare_disk_bytes;
  if (store && disk) return Health();
  call.SetStatus(503);
  return Health{.status = HealthStatus::kUnhealthy,
                .checks = {store ? StoreHealth::kOk : StoreHealth::kFailing,
                           disk ? DiskHealth::kOk : DiskHealth::kFull},
                .error = "the server is unhealthy",
                .code = std::string(model::CodeOf(Fault::kLab))};
}

Expected<Release> ShowRelease() { return Release{.semver = std::string(Version())}; }

Status ShowMetrics(Services& services, Call& call) {
  using sandbox::State;
  const auto label = [](std::string_view state) { return Cat("state=\"", state, "\""); };
  std::map<std::string, uint64_t> sandboxes;
  for (const State state : {State::kRunning, State::kPaused, State::kHibernated, State::kFailed}) {
    sandboxes[label(codec::WordFor(state))] = 0;
  }
  for (const auto& box : services.lab.List())
    ++sandboxes[label(codec::WordFor(box->Describe().state))];
  const jobs::Runner::Load load = services.jobs.load();
  const std::string text =
      GaugeText("blastcell_sandboxes", "Sandboxes, by state.", sandboxes) +
      GaugeText("blastcell_jobs", "Jobs that have not ended.",
                {{label("queued"), load.queued}, {label("running"), load.running}}) +
      GaugeText("blastcell_disk_free_bytes", "Free space in the state folder.",
                {{"", FreeDiskBytes(services.settings.home)}}) +
      services.server.metrics().Text();
  return call.ReplyBytes(200, "text/plain; version=0.0.4", text);
}

Status ShowOpenApi(Services& services, Call& call) {
  return call.ReplyBytes(200, "application/json", services.server.router().OpenApi());
}

}  // namespace

void AddMonitoringRoutes(Router& router) {
  const auto add = [&](Route route, auto handler) {
    route.method = "GET";
    route.role = Role::kAnyone;
    router.Add(std::move(route), handler);
  };
  add({.path = "/healthz",
       .summary = "Whether the store answers and the disk has room; 503 if not"},
      ShowHealth);
  add({.path = "/version", .summary = "The release"}, ShowRelease);
  add({.path = "/metrics", .summary = "Prometheus metrics", .media = "text/plain"}, ShowMetrics);
  add({.path = "/openapi.json", .summary = "This document", .media = "application/json"},
      ShowOpenApi);
}

}  // namespace blastcell::api

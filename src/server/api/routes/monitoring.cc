// What a monitor may ask without a key.
#include <sys/statvfs.h>

#include "base/install.h"
#include "base/json.h"
#include "server/api/server.h"
#include "server/api/services.h"

namespace blastcell::api {
namespace {

uint64_t FreeDiskBytes(const sandbox::Lab& lab) {
  struct statvfs disk {};
  return statvfs(lab.settings().home.c_str(), &disk) == 0 ? disk.f_bavail * disk.f_frsize : 0;
}

Status Health(Services& services, Call& call) {
  const bool store = services.store.List("job", {.limit = 1}).has_value();
  const bool disk = FreeDiskBytes(services.lab) >= services.settings.spare_disk_bytes;
  Json reply{{"status", store && disk ? "ok" : "unhealthy"},
             {"checks", {{"store", store ? "ok" : "failing"}, {"disk", disk ? "ok" : "full"}}}};
  if (store && disk) return call.Reply(200, reply);
  reply.update({{"error", "the server is unhealthy"}, {"code", "lab_failure"}});
  return call.Reply(503, reply);
}

Status ShowVersion(Services&, Call& call) {
  return call.Reply(
      200, {{"service", "blastcell"}, {"semver", Version()}, {"os", "linux"}, {"arch", "amd64"}});
}

Status ShowMetrics(Services& services, Call& call) {
  using sandbox::State;
  const auto label = [](std::string_view state) { return Cat("state=\"", state, "\""); };
  std::map<std::string, uint64_t> sandboxes;
  for (const State state : {State::kRunning, State::kPaused, State::kHibernated, State::kFailed}) {
    sandboxes[label(NameOf(state))] = 0;
  }
  for (const auto& box : services.lab.List()) ++sandboxes[label(NameOf(box->Describe().state))];
  const jobs::Runner::Load load = services.jobs.load();
  const std::string text =
      GaugeText("blastcell_sandboxes", "Sandboxes, by state.", sandboxes) +
      GaugeText("blastcell_jobs", "Jobs that have not ended.",
                {{label("queued"), load.queued}, {label("running"), load.running}}) +
      GaugeText("blastcell_disk_free_bytes", "Free space in the state folder.",
                {{"", FreeDiskBytes(services.lab)}}) +
      services.server.metrics().Text();
  return call.ReplyBytes(200, "text/plain; version=0.0.4", text);
}

Status Document(Services& services, Call& call) {
  return call.ReplyBytes(200, "application/json", services.server.router().OpenApi());
}

}  // namespace

void AddMonitoringRoutes(Router& router) {
  const auto add = [&](Route route, Status (*handler)(Services&, Call&)) {
    route.method = "GET";
    route.role = Role::kAnyone;
    router.Add(std::move(route), handler);
  };
  add({.path = "/healthz",
       .summary = "Whether the store answers and the disk has room; 503 if not",
       .reply = R"({"properties": {"status": "string", "checks": "object"}})"},
      Health);
  add({.path = "/version",
       .summary = "The release",
       .reply = R"({"properties": {"service": "string", "semver": "string"}})"},
      ShowVersion);
  add({.path = "/metrics", .summary = "Prometheus metrics", .media = "text/plain"}, ShowMetrics);
  add({.path = "/openapi.json", .summary = "This document", .reply = "object"}, Document);
}

}  // namespace blastcell::api

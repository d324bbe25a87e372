// A sandbox's state and lifetime.
#include "base/json.h"
#include "base/steady_clock.h"
#include "engine/sandbox/guest.h"
#include "server/api/sandboxes.h"

namespace blastcell::api {
namespace {

using sandbox::Sandbox;

Status ShowLifetime(Services&, Call& call, Sandbox& box) {
  const sandbox::Info info = box.Describe();
  using std::chrono::ceil, std::chrono::seconds;
  return call.Reply(200, {{"ttl_seconds", ceil<seconds>(info.ttl).count()},
                          {"idle_ttl_seconds", ceil<seconds>(info.idle_ttl).count()},
                          {"persistent", info.ttl == kLongestTtl},
                          {"idle_seconds", (SteadyMillis() - info.last_used_at) / 1000},
                          {"expires_at", FormatTime(WallTimeOf(info.expires_at))}});
}

Status SetLifetime(Services& services, Call& call, Sandbox& box) {
  auto ttl = TtlOf(call.body());
  if (!ttl && Member(call.body(), "persistent") == false && box.Describe().ttl == kLongestTtl) {
    ttl = sandbox::Options().ttl;
  }
  TRY(box.SetLifetime(ttl, Seconds(call.body(), "idle_ttl_seconds")));
  return ShowLifetime(services, call, box);
}

}  // namespace

void AddLifecycleRoutes(Router& router) {
  const auto add = [&](const char* verb, const char* summary, Status (Sandbox::*change)(),
                       bool replies) {
    router.Add({.method = "POST",
                .path = Cat("/v1/sandboxes/{id}/", verb),
                .role = Role::kSubmit,
                .summary = summary,
                .status = replies ? 200 : 204,
                .reply = replies ? "Sandbox" : ""},
               [=](Services& all, Call& call, Sandbox& box) -> Status {
                 // A paused guest can be stored, and can then no longer be asked.
                 if (std::string_view(verb) == "pause")
                   PrepareToStore(box, all.snapshots.layer_folder());
                 const std::string earlier_boot = box.Describe().lineage.fresh_boot;
                 TRY((box.*change)());
                 if (const std::string boot = box.Describe().lineage.fresh_boot;
                     boot != earlier_boot) {
                   call.progress()(sandbox::FreshBootNote(boot));
                 }
                 return replies ? call.Reply(200, SandboxJson(box.Describe())) : call.ReplyEmpty();
               });
  };
  add("pause", "Stop the guest's CPUs", &Sandbox::Pause, false);
  add("resume", "Let a paused guest run on", &Sandbox::Resume, false);
  add("hibernate", "Store the guest and free its VMM and memory", &Sandbox::Hibernate, true);
  add("wake", "Bring back a hibernated guest", &Sandbox::Wake, true);

  router.Define("Lifetime", R"({"properties": {"ttl_seconds": "integer",
    "idle_ttl_seconds": "integer", "persistent": "boolean", "idle_seconds": "integer",
    "expires_at": "string"}})");
  router.Add({.method = "GET",
              .path = "/v1/sandboxes/{id}/lifecycle",
              .role = Role::kRead,
              .summary = "Show when a sandbox will be deleted",
              .reply = "Lifetime"},
             ShowLifetime);
  router.Add({.method = "PATCH",
              .path = "/v1/sandboxes/{id}/lifecycle",
              .role = Role::kSubmit,
              .summary = "Set a new TTL, which counts from now; `persistent` means 30 days",
              .body = R"({"additionalProperties": false, "properties": {
                "ttl_seconds": "Ttl", "idle_ttl_seconds": "IdleTtl", "persistent": "boolean"}})",
              .reply = "Lifetime"},
             SetLifetime);
}

}  // namespace blastcell::api

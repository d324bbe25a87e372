// A sandbox's state and lifetime.
#include "base/steady_clock.h"
#include "engine/sandbox/guest.h"
#include "server/api/sandboxes.h"

namespace blastcell::api {
namespace {

// Any of these changes may wake the guest, and that may take a fresh boot.
Status ChangeState(Call& call, sandbox::Sandbox& box, Status (sandbox::Sandbox::*change)()) {
  const std::string earlier_boot = box.Describe().lineage.fresh_boot;
  TRY((box.*change)());
  const std::string boot = box.Describe().lineage.fresh_boot;
  if (boot != earlier_boot) call.progress()(sandbox::FreshBootNote(boot));
  return {};
}

Status PauseSandbox(Services& services, Call& call, sandbox::Sandbox& box) {
  // A paused guest can be stored, and can then no longer be asked.
  PrepareToStore(box, services.snapshots.layer_folder());
  return ChangeState(call, box, &sandbox::Sandbox::Pause);
}

Status ResumeSandbox(Call& call, sandbox::Sandbox& box) {
  return ChangeState(call, box, &sandbox::Sandbox::Resume);
}

Expected<Sandbox> HibernateSandbox(Call& call, sandbox::Sandbox& box) {
  TRY(ChangeState(call, box, &sandbox::Sandbox::Hibernate));
  return SandboxOf(box.Describe());
}

Expected<Sandbox> WakeSandbox(Call& call, sandbox::Sandbox& box) {
  TRY(ChangeState(call, box, &sandbox::Sandbox::Wake));
  return SandboxOf(box.Describe());
}

Expected<Lifetime> ShowLifetime(sandbox::Sandbox& box) {
  const sandbox::Info info = box.Describe();
  using std::chrono::ceil, std::chrono::seconds;
  return Lifetime{.ttl_seconds = ceil<seconds>(info.ttl).count(),
                  .idle_ttl_seconds = ceil<seconds>(info.idle_ttl).count(),
                  .persistent = info.ttl == sandbox::kMaxTtl,
                  .idle_seconds = (SteadyMillis() - info.last_used_at) / 1000,
                  .expires_at = FormatTime(WallTimeOf(info.expires_at))};
}

Expected<Lifetime> SetLifetime(sandbox::Sandbox& box, Body<LifetimeRequest> body) {
  std::optional<Millis> ttl = InMillis(body->ttl_seconds);
  if (!ttl && body->persistent) {
    if (*body->persistent) {
      ttl = sandbox::kMaxTtl;
    } else if (box.Describe().ttl == sandbox::kMaxTtl) {
      ttl = sandbox::Options().ttl;
    }
  }
  TRY(box.SetLifetime(ttl, InMillis(body->idle_ttl_seconds)));
  return ShowLifetime(box);
}

}  // namespace

void AddLifecycleRoutes(Router& router) {
  const auto change = [&](const char* verb, const char* summary, int status, auto handler) {
    router.Add({.method = "POST",
                .path = Cat("/v1/sandboxes/{id}/", verb),
                .role = Role::kSubmit,
                .summary = summary,
                .status = status},
               handler);
  };
  change("pause", "Stop the guest's CPUs", 204, PauseSandbox);
  change("resume", "Let a paused guest run on", 204, ResumeSandbox);
  change("hibernate", "Store the guest and free its VMM and memory", 200, HibernateSandbox);
  change("wake", "Bring back a hibernated guest", 200, WakeSandbox);
  router.Add({.method = "GET",
              .path = "/v1/sandboxes/{id}/lifecycle",
              .role = Role::kRead,
              .summary = "Show when a sandbox will be deleted"},
             ShowLifetime);
  router.Add({.method = "PATCH",
              .path = "/v1/sandboxes/{id}/lifecycle",
              .role = Role::kSubmit,
              .summary = "Set a new TTL, which counts from now; `persistent` means 30 days"},
             SetLifetime);
}

}  // namespace blastcell::api

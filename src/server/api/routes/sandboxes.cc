// Creating, listing and deleting sandboxes.
#include "server/api/sandboxes.h"

#include "base/text.h"
#include "engine/sandbox/guest.h"
#include "engine/templates/trust.h"
#include "jobs/execute.h"
#include "jobs/guest_options.h"

#include "server/api/ownership.h"

namespace blastcell::api {
namespace {

// What PandaStack's clients send when their caller names no template.
bool IsForeignDefault(std::string_view name) {
  return name == "ubuntu-24.04" || name == "code-interpreter";
}

Expected<sandbox::SnapshotPtr> RequestedOrigin(Services& services, Call& call,
                                               const SandboxRequest& request) {
  if (!request.from_snapshot.empty()) return UsableSnapshot(services, call, request.from_snapshot);
  const std::string name = request.template_.value_or("base");
  auto found = services.catalog.Resolve(name, call.progress());
  if (found || !IsForeignDefault(name) || found.error().fault != Fault::kBadInput) return found;
  return services.catalog.Resolve("base", call.progress());
}

Status CheckMachine(const SandboxRequest& request, const vmm::Machine& machine) {
  if (request.cpu.value_or(machine.cpus) == machine.cpus &&
      request.memory_mb.value_or(machine.memory_mb) == machine.memory_mb) {
    return {};
  }
  return Fail(Fault::kBadInput, "CPUs and memory belong to the template, which has ", machine.cpus,
              " and ", machine.memory_mb, " MiB; build another for another size");
}

Expected<std::optional<int64_t>> RequestedClock(const std::string& text,
                                                const sandbox::SnapshotInfo& origin) {
  if (Lower(text) == "now") return std::nullopt;
  if (Lower(text) == "baked") return origin.guest_time;
  if (const auto time = ParseTime(text)) return time;
  return Fail(Fault::kBadInput, "the clock must be now, baked or a date such as 2031-04-05, not '",
              Printable(text), "'");
}

// All that does not depend on the origin.
Expected<sandbox::Options> RequestedOptions(Call& call, const SandboxRequest& request) {
  using sandbox::FreshBoot;
  sandbox::Options options = OptionsFor(call, request.metadata, request.idle_ttl_seconds);
  options.ttl =
      InMillis(request.ttl_seconds).value_or(request.persistent ? sandbox::kMaxTtl : options.ttl);
  jobs::NetworkOptions network{.allow = request.allow, .net_profile = request.net_profile};
  if (request.network) network.network = *request.network;
  options.network = TRY(network.NetworkSettings());
  options.hostname = request.hostname;
  options.use_slot = request.use_slot;
  options.warm_up = sandbox::WarmUpShell;
  options.patience = InMillis(request.wait_seconds).value_or(options.patience);
  options.progress = call.progress();
  options.fresh_boot = !request.fresh_boot   ? FreshBoot::kIfNeeded
                       : *request.fresh_boot ? FreshBoot::kAlways
                                             : FreshBoot::kNever;
  return options;
}

Expected<Sandbox> CreateSandbox(Services& services, Call& call, Body<SandboxRequest> body) {
  if (services.fleet == nullptr && !body->worker.empty()) {
    return Fail(Fault::kBadInput, "this server is no cluster, so it has no worker to choose");
  }
  sandbox::Options options = TRY(RequestedOptions(call, *body));
  if (body->require_kvm) TRY(jobs::RequireKvm(services.lab, options.progress));
  const sandbox::SnapshotPtr origin = TRY(RequestedOrigin(services, call, *body));
  if (body->require_kvm && origin->backend == "qemu-tcg") {
    return Fail(Fault::kConflict, "KVM is required, but this snapshot is of an emulated machine");
  }
  TRY(CheckMachine(*body, origin->lineage.machine));
  options.clock = TRY(RequestedClock(body->clock, *origin));
  // A snapshot that had no network gets none. Its allowlist is never taken over unasked.
  if (!body->from_snapshot.empty() && !body->network && options.network.allow.empty() &&
      origin->network_mode == "none") {
    options.network.mode = "none";
  }
  const sandbox::SandboxPtr box = TRY(services.lab.Create(origin, std::move(options)));
  KeepIfDelivered(services, call, {box});
  const bool is_imported = origin->sandbox_id.empty();
  if (is_imported && origin->lineage.machine.agent)
    TRY(templates::AdoptTrust(services.certificate, *box));
  call.Note(box->id());
  return SandboxOf(box->Describe());
}

Expected<std::vector<Sandbox>> ListSandboxes(Services& services, Query<SandboxQuery> query) {
  std::vector<Sandbox> all;
  for (const sandbox::SandboxPtr& box : services.lab.List()) {
    const sandbox::Info info = box->Describe();
    if (query->status && *query->status != codec::WordFor(info.state)) continue;
    if (HasAll(info.metadata, query->meta)) all.push_back(SandboxOf(info));
  }
  return all;
}

Expected<Sandbox> ShowSandbox(sandbox::Sandbox& box) { return SandboxOf(box.Describe()); }

Status DeleteSandbox(Services& services, Call& call) {
  return services.lab.Delete(call.Param("id"));
}

}  // namespace

void AddSandboxesRoutes(Router& router) {
  router.Add({.method = "POST",
              .path = "/v1/sandboxes",
              .role = Role::kSubmit,
              .summary = "Create a sandbox from a template or a snapshot",
              .status = 201},
             CreateSandbox);
  router.Add({.method = "GET",
              .path = "/v1/sandboxes",
              .role = Role::kRead,
              .summary = "List sandboxes, oldest first"},
             ListSandboxes);
  router.Add({.method = "GET",
              .path = "/v1/sandboxes/{id}",
              .role = Role::kRead,
              .summary = "Describe a sandbox, without waking it"},
             ShowSandbox);
  router.Add({.method = "DELETE",
              .path = "/v1/sandboxes/{id}",
              .role = Role::kSubmit,
              .summary = "Delete a sandbox",
              .status = 204},
             DeleteSandbox);
}

}  // namespace blastcell::api

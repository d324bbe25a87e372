// Creating, listing and deleting sandboxes.
#include "server/api/sandboxes.h"

#include "base/json.h"
#include "base/text.h"
#include "engine/templates/trust.h"
#include "jobs/options.h"
#include "server/api/ownership.h"

namespace blastcell::api {
namespace {

// What PandaStack's clients send when their caller names no template.
bool IsForeignDefault(std::string_view name) {
  return name == "ubuntu-24.04" || name == "code-interpreter";
}

Expected<sandbox::SnapshotPtr> Origin(Services& services, Call& call, const Progress& progress) {
  const Json& body = call.body();
  if (const std::string id = Text(body, "from_snapshot"); !id.empty()) {
    sandbox::SnapshotPtr snapshot = TRY(services.snapshots.Get(id));
    if (snapshot->kept_for != sandbox::KeptFor::kTemplate)
      TRY(RequireOwner(call, snapshot->owner, "snapshot " + id));
    return snapshot;
  }
  const std::string name = Text(body, "template", "base");
  auto found = services.catalog.Resolve(name, progress);
  if (found || !IsForeignDefault(name) || found.error().fault != Fault::kBadInput) return found;
  return services.catalog.Resolve("base", progress);
}

Status CheckMachine(const Json& body, const vmm::Machine& machine) {
  if (Integer(body, "cpu", machine.cpus) == machine.cpus &&
      Integer(body, "memory_mb", machine.memory_mb) == machine.memory_mb) {
    return {};
  }
  return Fail(Fault::kBadInput, "CPUs and memory belong to the template, which has ", machine.cpus,
              " and ", machine.memory_mb, " MiB; build another for another size");
}

Expected<std::optional<int64_t>> ClockOf(const Json& body, const sandbox::SnapshotInfo& origin) {
  const std::string text = Text(body, "clock", "now");
  if (Lower(text) == "now") return std::nullopt;
  if (Lower(text) == "baked") return origin.guest_time;
  if (const auto time = ParseTime(text)) return time;
  return Fail(Fault::kBadInput, "the clock must be now, baked or a date such as 2031-04-05, not '",
              Printable(text), "'");
}

Status Create(Services& services, Call& call) {
  const Json& body = call.body();
  if (services.fleet == nullptr && !Text(body, "worker").empty()) {
    return Fail(Fault::kBadInput, "this server is no cluster, so it has no worker to choose");
  }
  sandbox::Options options = RequestedOptions(call);
  options.network = TRY(jobs::NetworkSettings(body));
  options.hostname = Text(body, "hostname");
  options.use_slot = Flag(body, "use_slot", true);
  options.patience = Seconds(body, "wait_seconds").value_or(options.patience);
  options.progress = call.progress();
  using sandbox::FreshBoot;
  options.fresh_boot = !Member(body, "fresh_boot").is_boolean() ? FreshBoot::kIfNeeded
                       : Flag(body, "fresh_boot")               ? FreshBoot::kAlways
                                                                : FreshBoot::kNever;
  if (Flag(body, "require_kvm")) {
    TRY(jobs::RequireKvm(services.lab, options.progress));
  }
  const sandbox::SnapshotPtr origin = TRY(Origin(services, call, options.progress));
  if (Flag(body, "require_kvm") && origin->backend == "qemu-tcg") {
    return Fail(Fault::kConflict, "KVM is required, but this snapshot is of an emulated machine");
  }
  TRY(CheckMachine(body, origin->lineage.machine));
  options.clock = TRY(ClockOf(body, *origin));
  // A snapshot that had no network gets none. Its allowlist is never taken over unasked.
  if (!Text(body, "from_snapshot").empty() && Text(body, "network").empty() &&
      options.network.allow.empty() && origin->network_mode == "none") {
    options.network.mode = "none";
  }
  sandbox::SandboxPtr made = TRY(services.lab.Create(origin, std::move(options)));
  sandbox::ScopedSandbox box(services.lab, std::move(made));
  const bool is_imported = origin->sandbox_id.empty();
  if (is_imported && origin->lineage.machine.agent) TRY(templates::AdoptTrust(services.lab, *box));
  call.Note(box->id());
  TRY(call.Reply(201, SandboxJson(box->Describe())));
  box.Release();  // Not if the caller has gone, since nobody would know of it.
  return {};
}

Status List(Services& services, Call& call) {
  Json all = Json::array();
  for (const sandbox::SandboxPtr& box : services.lab.List()) {
    Json one = SandboxJson(box->Describe());
    const std::string status = Text(one, "status");
    if (MatchesMetaQuery(call, one) && call.Query("status", status) == status) {
      all.push_back(std::move(one));
    }
  }
  return call.Reply(200, all);
}

Status Show(Services&, Call& call, sandbox::Sandbox& box) {
  return call.Reply(200, SandboxJson(box.Describe()));
}

Status Delete(Services& services, Call& call) { return services.lab.Delete(call.Param("id")); }

}  // namespace

void AddSandboxesRoutes(Router& router) {
  router.Define("Ttl", R"({"type": "number", "minimum": 1, "maximum": 2592000,
    "description": "Seconds until it is deleted, whatever it is doing."})");
  router.Define("IdleTtl", R"({"type": "number", "minimum": 0, "maximum": 2592000,
    "description": "Seconds without a call until it is deleted; 0: never."})");
  router.Define("Sandbox", R"({"required": ["id", "template", "status", "metadata", "expires_at"],
    "properties": {"id": "string", "template": "string", "generation": "string",
      "status": {"enum": ["running", "paused", "hibernated", "failed", "deleted"]},
      "failure": "string", "cpu": "integer", "memory_mb": "integer",
      "metadata": {"type": "object", "additionalProperties": "string"},
      "network": "string", "guest_ip": "string", "parent_id": "string", "from_snapshot": "string",
      "created_at": "string", "expires_at": "string", "last_used_at": "string",
      "ttl_seconds": "integer", "boot_mode": "string", "boot_ms": "integer",
      "phases": {"type": "object", "additionalProperties": "number"},
      "owner": "string", "fresh_boot": "string", "worker": "string", "last_pause_ms": "number",
      "used_slot": "boolean", "pids": "[integer]"}})");
  router.Add({.method = "POST",
              .path = "/v1/sandboxes",
              .role = Role::kSubmit,
              .summary = "Create a sandbox from a template or a snapshot",
              .body = R"({"additionalProperties": false, "properties": {
                "template": "string", "from_snapshot": "string",
                "ttl_seconds": "Ttl", "idle_ttl_seconds": "IdleTtl", "persistent": "boolean",
                "metadata": "Metadata", "network": {"enum": ["fake", "none"]},
                "allow": "[string]", "net_profile": "string", "clock": "string",
                "hostname": {"type": "string", "maxLength": 63}, "require_kvm": "boolean",
                "wait_seconds": {"type": "number", "minimum": 0, "maximum": 3600},
                "use_slot": "boolean", "worker": "string", "fresh_boot": "boolean",
                "cpu": "integer", "memory_mb": "integer",
                "volumes": {"type": "array", "maxItems": 0}}})",
              .status = 201,
              .reply = "Sandbox"},
             Create);
  router.Add({.method = "GET",
              .path = "/v1/sandboxes",
              .role = Role::kRead,
              .summary = "List sandboxes, oldest first; each `meta` is KEY=VALUE or KEY",
              .query = R"({"properties": {"meta": "[string]", "status": "string"}})",
              .reply = "[Sandbox]"},
             List);
  router.Add({.method = "GET",
              .path = "/v1/sandboxes/{id}",
              .role = Role::kRead,
              .summary = "Describe a sandbox, without waking it",
              .reply = "Sandbox"},
             Show);
  router.Add({.method = "DELETE",
              .path = "/v1/sandboxes/{id}",
              .role = Role::kSubmit,
              .summary = "Delete a sandbox",
              .status = 204},
             Delete);
}

}  // namespace blastcell::api

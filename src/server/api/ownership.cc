#include "server/api/ownership.h"

#include "base/text.h"
#include "server/client/messages/network.h"

namespace blastcell::api {

Failure Forbid(Call& call, const std::string& message) {
  (void)call.Refuse(403, "forbidden", message);
  return Fail(Fault::kBadInput, message);
}

bool Owns(const Caller& caller, const std::string& owner) {
  return caller.role == Role::kAdmin || (caller.role == Role::kSubmit && caller.name == owner);
}

Status RequireRole(Call& call, Role role, std::string_view for_what) {
  if (call.caller().role >= role) return {};
  return Forbid(call, Cat(for_what, " needs the role ", NameOf(role), ", and the key has ",
                          NameOf(call.caller().role)));
}

Status RequireOwner(Call& call, const std::string& owner, std::string_view what) {
  if (Owns(call.caller(), owner)) return {};
  return Forbid(call, Cat(what, " belongs to ", owner.empty() ? "the lab" : Printable(owner),
                          "; only its owner or an admin may use it"));
}

Expected<sandbox::SnapshotPtr> UsableSnapshot(Services& services, Call& call,
                                              const std::string& id) {
  sandbox::SnapshotPtr snapshot = TRY(services.snapshots.Get(id));
  if (snapshot->kept_for != sandbox::KeptFor::kTemplate) {
    TRY(RequireOwner(call, snapshot->owner, "snapshot " + id));
  }
  return snapshot;
}

Status Enter(Services& services, Call& call, const sandbox::Sandbox& box) {
  const sandbox::Info info = box.Describe();
  TRY(RequireOwner(call, info.owner, "sandbox " + info.id));
  // No report could say that it happened: it builds a template, or helps another worker's job.
  if (info.owner.empty()) {
    return Fail(Fault::kConflict, "sandbox ", info.id,
                " is at work for the lab itself; cancel its job instead");
  }
  if (const auto guests = services.lab.GuestsOf(info.job)) guests->NoteVisit(call.caller().name);
  return {};
}

void GuardSandboxRoutes(Router& router) {
  router.Wrap([](const Route& route, Handler handler) -> Handler {
    if (!route.IsAboutSandbox() || route.role < Role::kSubmit) return handler;
    return [handler = std::move(handler)](Services& services, Call& call) -> Status {
      const sandbox::SandboxPtr box = TRY(services.lab.Find(call.Param("id")));
      const auto* ports = call.QueryAs<PortQuery>();
      if (ports != nullptr && ports->forwarded) {  // That never touches the guest.
        TRY(RequireOwner(call, box->Describe().owner, "sandbox " + box->id()));
      } else {
        TRY(Enter(services, call, *box));
      }
      return handler(services, call);
    };
  });
}

}  // namespace blastcell::api

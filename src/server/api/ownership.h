#pragma once
#include "server/api/services.h"

// Sandboxes, snapshots and jobs belong to the key that made them, by its name. Only that key or an
// admin's may change or enter one.
namespace blastcell::api {

bool Owns(const Caller& caller, const std::string& owner);  // Or is an admin.

// Answers the call with 403, and returns a failure for the handler to pass on.
Failure Forbid(Call& call, const std::string& message);

// Each of these does that, unless the caller may.
Status RequireRole(Call& call, Role role, std::string_view for_what);
Status RequireOwner(Call& call, const std::string& owner, std::string_view what);
// A template's snapshots are anybody's to restore or export.
Expected<sandbox::SnapshotPtr> UsableSnapshot(Services& services, Call& call,
                                              const std::string& id);
// Also lets a running job know that its guest is being entered.
Status Enter(Services& services, Call& call, const sandbox::Sandbox& box);

// Puts Enter before every route that takes a sandbox's {id}, and is not open to `read` keys.
void GuardSandboxRoutes(Router& router);

}  // namespace blastcell::api

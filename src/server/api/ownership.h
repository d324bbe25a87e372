#pragma once
#include "server/api/services.h"

// Sandboxes, snapshots and jobs belong to the key that made them, by its name. Only that key or an
// admin's may change or enter one.
namespace blastcell::api {

bool Owns(const Caller& caller, const std::string& owner);  // Or is an admin.

// Each of these answers the call with 403 and fails, unless the caller may.
Status RequireRole(Call& call, Role role, std::string_view for_what);
Status RequireOwner(Call& call, const std::string& owner, std::string_view what);
// Also lets a running job know that its guest is being entered.
Status Enter(Services& services, Call& call, const sandbox::Sandbox& box);

// Puts Enter before every route that takes a sandbox's {id}, and is not open to `read` keys.
void GuardSandboxRoutes(Router& router);

}  // namespace blastcell::api

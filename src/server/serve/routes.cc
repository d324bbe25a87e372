#include "server/serve/routes.h"

#include "server/api/all_kinds.h"
#include "server/api/ownership.h"
#include "server/compat/cape/routes.h"

namespace blastcell::api {

void AddAllRoutes(Router& router) {
#define ENTRY(Name) Add##Name##Routes(router);
#include "api_routes.inc"
#undef ENTRY
  cape::AddRoutes(router);
  GuardSandboxRoutes(router);
  for (const jobs::Kind& kind : AllKinds()) {
    router.AddJobTypes({kind.name, kind.options_type, kind.report_type});
  }
}

}  // namespace blastcell::api

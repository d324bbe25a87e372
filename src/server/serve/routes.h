#pragma once
#include "server/api/router.h"

namespace blastcell::api {

// Ours, and those that imitate other products. It needs no lab and no state folder, so a Router of
// its own can give the OpenAPI document.
void AddAllRoutes(Router& router);

}  // namespace blastcell::api

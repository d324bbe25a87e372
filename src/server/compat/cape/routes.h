#pragma once
#include "server/api/router.h"

namespace blastcell::cape {

// CAPEv2's /apiv2/, for the tools that speak it (docs/cape.md).
void AddRoutes(api::Router& router);

}  // namespace blastcell::cape

#pragma once
#include <vector>

#include "server/api/router.h"

namespace blastcell::api {

// The OpenAPI 3.1 document of these routes and named schemas.
Json OpenApiDocument(const std::vector<const Route*>& routes, const Json& schemas);

}  // namespace blastcell::api

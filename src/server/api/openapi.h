#pragma once
#include <vector>

#include "server/api/route.h"

namespace blastcell::api {

// The OpenAPI 3.1 document, as JSON. Every struct that is read or written is among its components,
// by its name. If a struct is both, the form that is read has "Input" after its name. `x-events`,
// `x-receives` and `x-sends` name what an operation streams, and `x-jobs` each kind's types.
std::string OpenApiDocument(const std::vector<const Route*>& routes,
                            const std::vector<JobTypes>& jobs, int indent);

}  // namespace blastcell::api

#pragma once
#include "server/api/services.h"

namespace blastcell::api {

// Makes this server a cluster's API server: what needs a guest is passed on to the workers.
void RelayToWorkers(Router& router, Services& services);

}  // namespace blastcell::api

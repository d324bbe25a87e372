#pragma once
#include <functional>

#include "api/server.h"
#include "sandbox/lab.h"

namespace blastcell::api {

// Runs a whole server in this process, and calls `ready` once it listens. It ends on request, on
// SIGINT or SIGTERM, when its socket is deleted, or, if private, once it has had nothing to watch
// for BLASTCELL_LINGER seconds. If work under way does not wind up in time, it ends the process.
Status Serve(ServerSettings settings, sandbox::LabSettings lab_settings,
             const std::function<void(Server&)>& ready);

}  // namespace blastcell::api

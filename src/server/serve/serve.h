#pragma once
#include <functional>

#include "engine/sandbox/lab.h"
#include "server/api/server.h"
#include "server/cluster/settings.h"

namespace blastcell::api {

// Runs a whole server in this process, and calls `ready` once it listens. It ends on request, on
// SIGINT or SIGTERM, when its socket is deleted, or, if private, once it has had nothing to watch
// for BLASTCELL_LINGER seconds. If work under way does not wind up in time, it ends the process.
Status Serve(ServerSettings settings, sandbox::LabSettings lab_settings,
             const std::function<void(Server&)>& ready);

struct ClusterRole {
  cluster::Settings settings;
  bool is_worker = false;  // Or else an API server, which runs no guest.
  std::string name;        // Of a worker; by default the host's.
  Millis drain_time{};
};

// As Serve, in a cluster. A worker drains on its first signal, and stops at once on the second.
// Once it has begun to serve, it does not return but ends the process.
Status ServeInCluster(ServerSettings settings, sandbox::LabSettings lab_settings,
                      const ClusterRole& role, const std::function<void(Server&)>& ready);

}  // namespace blastcell::api

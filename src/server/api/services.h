#pragma once
#include "engine/templates/catalog.h"
#include "jobs/runner.h"
#include "jobs/uploads.h"
#include "server/api/router.h"

namespace blastcell::cluster {
class Fleet;
}

// The server is extended by adding a file:
//
//   routes/fork_tree.cc  defines  void AddForkTreeRoutes(Router& router)
//   kinds/detonation.cc  defines  jobs::Kind DetonationKind()
namespace blastcell::api {

class Server;

// What handlers work with. All of it outlives every call.
struct Services {
  sandbox::Lab& lab;
  const sandbox::LabSettings& settings;
  store::Store& store;
  sandbox::Snapshots& snapshots;
  std::string certificate;  // Of the fake internet's authority, in PEM.
  Path scratch;
  templates::Catalog& catalog;
  jobs::Runner& jobs;
  jobs::Uploads& uploads;
  Server& server;
  cluster::Fleet* fleet = nullptr;  // In a cluster.

  // Whether there are sandboxes or jobs to watch.
  [[nodiscard]] bool InUse() const {
    const jobs::Runner::Load load = jobs.load();
    return load.queued + load.running > 0 || !lab.Idle();
  }
};

#define ENTRY(Name) void Add##Name##Routes(Router& router);
#include "api_routes.inc"
#undef ENTRY

}  // namespace blastcell::api

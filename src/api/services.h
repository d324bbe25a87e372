#pragma once
#include "api/router.h"
#include "jobs/runner.h"

// The server is extended by adding a file:
//
//   routes/fork_tree.cc  defines  void AddForkTreeRoutes(Router& router, Services& services)
//   kinds/detonate.cc    defines  jobs::Kind DetonateKind()
namespace blastcell::api {

class Server;

// What handlers work with. All of it outlives every call.
struct Services {
  sandbox::Lab& lab;
  templates::Catalog& catalog;
  jobs::Runner& jobs;
  jobs::Uploads& uploads;
  Server& server;
};

#define ENTRY(Name) void Add##Name##Routes(Router& router, Services& services);
#include "api_routes.inc"
#undef ENTRY

}  // namespace blastcell::api

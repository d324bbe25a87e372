// The workers of a cluster.
#include <algorithm>

#include "base/text.h"
#include "server/api/services.h"
#include "server/cluster/fleet.h"

namespace blastcell::api {
namespace {

using cluster::WorkerRecord;
using cluster::WorkerState;

Expected<std::vector<WorkerRecord>> WorkersOf(Services& services) {
  return services.fleet != nullptr ? services.fleet->Workers() : std::vector<WorkerRecord>();
}

Expected<std::vector<cluster::WorkerStatus>> ListWorkers(Services& services) {
  const std::vector<WorkerRecord> workers = TRY(WorkersOf(services));
  return std::vector<cluster::WorkerStatus>(workers.begin(), workers.end());
}

Status DrainWorker(Services& services, Call& call) {
  const std::string name = Lower(call.Param("id"));
  const std::vector<WorkerRecord> workers = TRY(WorkersOf(services));
  const auto worker = std::ranges::find(workers, name, &WorkerRecord::id);
  if (worker == workers.end()) {
    return Fail(Fault::kNotFound, "there is no worker ", Printable(name.substr(0, 100)));
  }
  if (worker->state == WorkerState::kLost) {
    return Fail(Fault::kConflict, "the worker ", name, " is lost");
  }
  Status told = services.fleet->rpc.Call(worker->run, cluster::DrainRequest());
  if (told) return {};
  // One with nothing to finish may have gone before its answer got out.
  const std::optional<WorkerRecord> now =
      TRY(services.fleet->records.Get<WorkerRecord>(name)).value;
  return !now || now->state == WorkerState::kDraining ? Status() : told;
}

}  // namespace

void AddWorkersRoutes(Router& router) {
  router.Add({.method = "GET",
              .path = "/v1/workers",
              .role = Role::kRead,
              .summary = "List a cluster's workers; a single host has none"},
             ListWorkers);
  router.Add({.method = "POST",
              .path = "/v1/workers/{id}/drain",
              .summary = "Have a worker finish its jobs, move its sandboxes and exit",
              .status = 204},
             DrainWorker);
}

}  // namespace blastcell::api

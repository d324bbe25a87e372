#include "server/api/relay.h"

#include <algorithm>
#include <set>
#include <thread>

#include "base/text.h"
#include "engine/sandbox/manifest.h"
#include "server/api/proxy.h"
#include "server/api/retention.h"
#include "server/api/sandboxes.h"
#include "server/client/client.h"
#include "server/client/messages/network.h"
#include "server/client/messages/server.h"
#include "server/cluster/housekeeping.h"

namespace blastcell::api {
namespace {

using cluster::Fleet;
using cluster::Placement;
using cluster::WorkerRecord;

// An empty one if there is none.
Expected<Placement> PlacementOf(Fleet& fleet, const std::string& sandbox) {
  return TRY(fleet.records.Get<Placement>(sandbox)).value.value_or(Placement());
}

// Has another worker take up a sandbox whose own has gone. Succeeds if it is worth dialling again.
Status Rescue(Fleet& fleet, const std::string& id, const Placement& placement) {
  Status rehomed = fleet.Rehome(id, sandbox::State::kHibernated);
  // It is wanted now, so a worker that can only boot its disk will do.
  if (!rehomed && rehomed.error().fault == Fault::kConflict) {
    rehomed = fleet.Rehome(id, sandbox::State::kHibernated, /*must_fit=*/false);
  }
  if (rehomed || TRY(PlacementOf(fleet, id)) != placement) return {};
  if (rehomed.error().fault != Fault::kNotFound) return rehomed;
  if (placement.worker.empty()) {
    return Fail(Fault::kNotFound, "there is no sandbox ", Printable(id.substr(0, 100)));
  }
  return Fail(Fault::kGuestLost, "sandbox ", id, " was lost with the worker ", placement.worker);
}

// Waits out a move, and the lease of a worker that does not answer.
Expected<Fd> DialHolder(Fleet& fleet, Call& call, const std::string& id) {
  for (const Deadline limit = After(2 * fleet.settings.lease + 1min);;) {
    const Placement placement = TRY(PlacementOf(fleet, id));
    Expected<Fd> socket = Fail(Fault::kBusy, id, " is moving");
    if (placement.run) socket = fleet.rpc.Dial(*placement.run, cluster::ApiRequest{id});
    call.Note("on " + placement.worker);
    if (socket) return socket;
    if (!TRY(fleet.IsAlive(placement))) {
      TRY(Rescue(fleet, id, placement));
      continue;
    }
    if (Now() > limit || call.Abandoned()) return socket;
    std::this_thread::sleep_for(100ms);
  }
}

Status ToHolder(Fleet& fleet, const Route& route, Call& call, const std::string& id) {
  auto socket = DialHolder(fleet, call, id);
  const bool deletes = route.method == "DELETE" && route.path.ends_with("{id}");
  if (!socket && deletes && socket.error().fault == Fault::kGuestLost) {
    return fleet.records.Delete(Placement::kKind, id);
  }
  Fd connected = TRY(std::move(socket));
  Proxy proxy(call, std::move(connected));
  TRY(proxy.Send(route));
  return proxy.PassReply();
}

Status CheckNeighbours(Fleet& fleet, const std::string& id, const std::string& peer) {
  const std::string ours = TRY(PlacementOf(fleet, id)).worker;
  const std::string theirs = TRY(PlacementOf(fleet, peer)).worker;
  if (ours.empty() || theirs.empty() || ours == theirs) return {};
  return Fail(Fault::kConflict, "linked sandboxes must be on one worker, and these are on ", ours,
              " and ", theirs, "; create one with the other's `worker`");
}

Expected<std::vector<WorkerRecord>> WorkersFor(Fleet& fleet, const SandboxRequest& request) {
  std::vector<std::string> needs = {Lower(request.template_.value_or("base"))};
  if (!request.from_snapshot.empty()) {
    needs = TRY(store::Read<sandbox::Manifest>(fleet.store, request.from_snapshot)).LayerIds();
  }
  std::vector<WorkerRecord> workers = TRY(fleet.Candidates(needs));
  const std::string named = Lower(request.worker);
  std::erase_if(workers, [&](const WorkerRecord& worker) {
    return (!named.empty() && worker.id != named) ||
           (request.require_kvm && !worker.hardware_isolation.value_or(false));
  });
  if (!workers.empty()) return workers;
  return Fail(Fault::kConflict, "no worker", named.empty() ? "" : " called " + Printable(named),
              request.require_kvm ? " with KVM" : "", " is ready; see `blastcell workers`");
}

// One that is full, or whose back end does not fit, passes the call on to the next.
Status ToFirstWilling(Fleet& fleet, const Route& route, Call& call, const SandboxRequest& wishes,
                      const std::string& body) {
  Status refusal;
  for (const WorkerRecord& worker : TRY(WorkersFor(fleet, wishes))) {
    auto socket = fleet.rpc.Dial(worker.run, cluster::ApiRequest());
    if (!socket) {
      if (refusal) refusal = Within(worker.id, socket.error());
      continue;
    }
    Proxy proxy(call, std::move(*socket));
    const int status = TRY(proxy.Send(route, body));
    call.Note("on " + worker.id);
    if (route.upload || (status != 409 && status != 429 && status != 507)) return proxy.PassReply();
    refusal = Failure(client::ErrorOf(TRY(proxy.ReadReply().and_then(client::ReadReply<Refusal>))));
  }
  return refusal;
}

// A snapshot's disk is booted afresh only if no worker can restore its memory.
Status ToBestWorker(Fleet& fleet, const Route& route, Call& call) {
  const auto* request = call.BodyAs<SandboxRequest>();
  if (request == nullptr) return ToFirstWilling(fleet, route, call, {}, call.body_text());
  if (!request->from_snapshot.empty() && !request->fresh_boot) {
    SandboxRequest strict = *request;
    strict.fresh_boot = false;
    Status restored = ToFirstWilling(fleet, route, call, strict, codec::Encode(strict));
    if (restored || restored.error().fault != Fault::kConflict || call.Abandoned()) return restored;
  }
  return ToFirstWilling(fleet, route, call, *request, call.body_text());
}

// A worker that cannot be dialled leaves its reply empty.
template <typename Reply>
Expected<std::vector<Reply>> AskAllWorkers(Fleet& fleet, const Route& route, Call& call) {
  const std::vector<WorkerRecord> workers = TRY(fleet.LiveWorkers());
  std::vector<Reply> replies(workers.size());
  TRY(cluster::InParallel(workers.size(), [&](size_t n) -> Status {
    auto socket = fleet.rpc.Dial(workers[n].run, cluster::ApiRequest());
    if (!socket) return {};
    Proxy proxy(call, std::move(*socket));
    const int status = TRY(proxy.Send(route));
    const std::string text = TRY(proxy.ReadReply());
    if (status != 200) return Fail(Fault::kLab, TRY(client::ReadReply<Refusal>(text)).error);
    replies[n] = TRY(client::ReadReply<Reply>(text));
    return {};
  }));
  return replies;
}

// Every worker knows every snapshot, and a sandbox that is moving may be on two.
template <typename Item, typename IdGetter>
std::vector<Item> EachOnce(std::vector<std::vector<Item>> lists, IdGetter id_of) {
  std::vector<Item> items;
  std::set<std::string> seen;
  for (std::vector<Item>& list : lists) {
    for (Item& item : list) {
      if (seen.insert(std::invoke(id_of, item)).second) items.push_back(std::move(item));
    }
  }
  return items;
}

Status MergeSandboxes(Fleet& fleet, const Route& route, Call& call) {
  auto lists = TRY(AskAllWorkers<std::vector<Sandbox>>(fleet, route, call));
  std::vector<Sandbox> all = EachOnce(std::move(lists), &Sandbox::id);
  std::ranges::stable_sort(all, {}, &Sandbox::created_at);
  return call.Reply(200, all);
}

Status MergeTrees(Fleet& fleet, const Route& route, Call& call) {
  auto lists = TRY(AskAllWorkers<std::vector<TreeNode>>(fleet, route, call));
  std::vector<TreeNode> all =
      EachOnce(std::move(lists), [](const TreeNode& node) { return IdOf(node); });
  std::ranges::stable_sort(all, {}, [](const TreeNode& node) {
    return std::visit([](const auto& one) { return one.created_at; }, node);
  });
  return call.Reply(200, ArrangeAsTree(std::move(all)));
}

Status MergeDatabases(Fleet& fleet, const Route& route, Call& call) {
  std::vector<std::vector<Database>> lists;
  for (DatabaseList& list : TRY(AskAllWorkers<DatabaseList>(fleet, route, call))) {
    lists.push_back(std::move(list.items));
  }
  const std::vector<Database> all = EachOnce(std::move(lists), &Database::id);
  return call.Reply(200, DatabaseList{all, all.size()});
}

Status ToPathsSandbox(Fleet& fleet, const Route& route, Call& call) {
  const std::string& id = call.Param("id");
  if (const auto* link = call.BodyAs<Link>()) TRY(CheckNeighbours(fleet, id, link->sandbox_id));
  return ToHolder(fleet, route, call, id);
}

// A database goes where its client is.
Status PlaceDatabase(Fleet& fleet, const Route& route, Call& call) {
  const std::string& client = call.BodyAs<DatabaseRequest>()->sandbox_id;
  return client.empty() ? ToBestWorker(fleet, route, call) : ToHolder(fleet, route, call, client);
}

using RelayFunction = Status (*)(Fleet&, const Route&, Call&);

// Null for a route that needs no worker.
RelayFunction RelayFor(const Route& route) {
  const std::string& path = route.path;
  const bool reads = route.method == "GET";
  if (route.IsAboutSandbox()) return ToPathsSandbox;
  if (path == "/v1/sandboxes") return reads ? MergeSandboxes : ToBestWorker;
  if (path == "/v1/databases") return reads ? MergeDatabases : PlaceDatabase;
  if (path == "/v1/tree") return MergeTrees;
  const bool shows_template = reads && path.starts_with("/v1/templates") && !path.ends_with("{id}");
  if (shows_template || path == "/v1/templates/import" || path == "/v1/platform")
    return ToBestWorker;
  return nullptr;
}

Status CollectInCluster(Services& services, Call& call) {
  const sandbox::Freed expired = TRY(CollectGarbage(services));
  const sandbox::Freed freed = TRY(cluster::CollectGarbage(*services.fleet));
  return call.Reply(200, Freed{expired.snapshots, freed.files, freed.bytes, expired.notes});
}

Handler Relayed(Fleet& fleet, const Route& route, Handler local) {
  if (const RelayFunction relay = RelayFor(route)) {
    return [&fleet, &route, relay](Services&, Call& call) { return relay(fleet, route, call); };
  }
  if (route.path == "/v1/gc") return CollectInCluster;
  if (route.path != "/healthz") return local;
  return [&fleet, local = std::move(local)](Services& all, Call& call) {
    return fleet.nats.connected()
               ? local(all, call)
               : call.Refuse(503, "lab_failure", "there is no connection to NATS");
  };
}

}  // namespace

void RelayToWorkers(Router& router, Services& services) {
  router.Wrap([&](const Route& route, Handler local) {
    return Relayed(*services.fleet, route, std::move(local));
  });
}

}  // namespace blastcell::api

#include "server/api/relay.h"

#include "base/text.h"
#include "engine/sandbox/manifest.h"
#include "server/api/proxy.h"
#include "server/api/retention.h"
#include "server/api/sandboxes.h"
#include "server/cluster/housekeeping.h"
#include "server/http/faults.h"

namespace blastcell::api {
namespace {

using cluster::Fleet;
using cluster::kPlacementKind;

Failure NoSandbox(const std::string& id) {
  return Fail(Fault::kNotFound, "there is no sandbox ", Printable(id.substr(0, 100)));
}

Expected<Fd> Dial(Fleet& fleet, const Json& worker, const std::string& sandbox = "") {
  return fleet.switchboard.Dial(Text(worker, "run"), "api", {{"sandbox", sandbox}});
}

// Waits out a move, and the lease of a worker that does not answer.
Expected<Fd> DialHolder(Fleet& fleet, Call& call, const std::string& id) {
  for (const Deadline limit = After(2 * fleet.settings.lease + 1min);;) {
    const Json placement = TRY(fleet.records.Get(kPlacementKind, id)).body;
    const std::string worker = Text(placement, "worker");
    Expected<Fd> socket = Fail(Fault::kBusy, id, " is moving");
    if (!worker.empty()) socket = Dial(fleet, placement, id);
    call.Note("on " + worker);
    if (socket) return socket;
    if (!TRY(fleet.IsAlive(worker, Text(placement, "run")))) {
      Status rehomed = fleet.Rehome(id, "hibernated");
      // It is wanted now, so a worker that can only boot its disk will do.
      if (!rehomed && rehomed.error().fault == Fault::kConflict) {
        rehomed = fleet.Rehome(id, "hibernated", /*must_fit=*/false);
      }
      if (rehomed) continue;
      if (TRY(fleet.records.Get(kPlacementKind, id)).body != placement) continue;
      if (rehomed.error().fault != Fault::kNotFound) return Failure(rehomed.error());
      if (worker.empty()) return NoSandbox(id);
      return Fail(Fault::kGuestLost, "sandbox ", id, " was lost with the worker ", worker);
    }
    if (Now() > limit || call.Abandoned()) return socket;
    std::this_thread::sleep_for(100ms);
  }
}

Status ToHolder(Fleet& fleet, const Route& route, Call& call, const std::string& id) {
  auto socket = DialHolder(fleet, call, id);
  const bool deletes = route.method == "DELETE" && route.path.ends_with("{id}");
  if (!socket && deletes && socket.error().fault == Fault::kGuestLost) {
    return fleet.records.Delete(kPlacementKind, id);
  }
  Fd connected = TRY(std::move(socket));
  Proxy proxy(call, std::move(connected));
  TRY(proxy.Send(route));
  return proxy.PassReply();
}

Status CheckNeighbours(Fleet& fleet, const std::string& id, const std::string& peer) {
  const std::string ours = Text(TRY(fleet.records.Get(kPlacementKind, id)).body, "worker");
  const std::string theirs = Text(TRY(fleet.records.Get(kPlacementKind, peer)).body, "worker");
  if (ours.empty() || theirs.empty() || ours == theirs) return {};
  return Fail(Fault::kConflict, "linked sandboxes must be on one worker, and these are on ", ours,
              " and ", theirs, "; create one with the other's `worker`");
}

Expected<std::vector<Json>> WorkersFor(Fleet& fleet, const Json& body) {
  std::vector<std::string> needs = {Lower(Text(body, "template", "base"))};
  if (const std::string id = Text(body, "from_snapshot"); !id.empty()) {
    needs = TRY(store::Read<sandbox::Manifest>(fleet.store, id)).LayerIds();
  }
  std::vector<Json> workers = TRY(fleet.Candidates(needs));
  const std::string named = Lower(Text(body, "worker"));
  const bool kvm = Flag(body, "require_kvm");
  std::erase_if(workers, [&](const Json& worker) {
    return (!named.empty() && Text(worker, "id") != named) ||
           (kvm && !Flag(worker, "hardware_isolation"));
  });
  if (!workers.empty()) return workers;
  return Fail(Fault::kConflict, "no worker", named.empty() ? "" : " called " + Printable(named),
              kvm ? " with KVM" : "", " is ready; see `blastcell workers`");
}

// One that is full, or whose back end does not fit, passes the call on to the next.
Status ToFirstWilling(Fleet& fleet, const Route& route, Call& call, const Json& request) {
  const std::vector<Json> workers = TRY(WorkersFor(fleet, request));
  Status refusal;
  for (const Json& worker : workers) {
    auto socket = Dial(fleet, worker);
    if (!socket) {
      if (refusal) refusal = Within(Text(worker, "id"), socket.error());
      continue;
    }
    Proxy proxy(call, std::move(*socket));
    const int status = TRY(proxy.Send(route, request));
    call.Note("on " + Text(worker, "id"));
    if (route.upload || (status != 409 && status != 429 && status != 507)) return proxy.PassReply();
    const Json reply = TRY(proxy.ReadReply());
    refusal = Fail(http::FaultOf(Text(reply, "code")), Text(reply, "error"));
  }
  return refusal;
}

// A snapshot's disk is booted afresh only if no worker can restore its memory.
Status ToBestWorker(Fleet& fleet, const Route& route, Call& call) {
  const Json& request = call.body();
  if (!Text(request, "from_snapshot").empty() && Member(request, "fresh_boot").is_null()) {
    Json strict = request;
    strict["fresh_boot"] = false;
    Status restored = ToFirstWilling(fleet, route, call, strict);
    if (restored || restored.error().fault != Fault::kConflict || call.Abandoned()) return restored;
  }
  return ToFirstWilling(fleet, route, call, request);
}

// The items of every worker that answers.
Expected<std::vector<Json>> FromAll(Fleet& fleet, const Route& route, Call& call) {
  const std::vector<Json> workers = TRY(fleet.LiveWorkers());
  std::vector<Json> replies(workers.size());
  TRY(cluster::InParallel(workers.size(), [&](size_t n) -> Status {
    auto socket = Dial(fleet, workers[n]);
    if (!socket) return {};
    Proxy proxy(call, std::move(*socket));
    const int status = TRY(proxy.Send(route));
    replies[n] = TRY(proxy.ReadReply());
    return status == 200 ? Status() : Fail(Fault::kLab, Text(replies[n], "error"));
  }));
  std::vector<Json> items;
  std::set<std::string> seen;
  for (const Json& reply : replies) {
    for (const Json& item : reply.is_object() ? Member(reply, "items") : reply) {
      if (seen.insert(Text(item, "id")).second) items.push_back(item);
    }
  }
  std::ranges::stable_sort(items, {}, [](const Json& item) { return Text(item, "created_at"); });
  return items;
}

Status ListAll(Fleet& fleet, const Route& route, Call& call) {
  std::vector<Json> items = TRY(FromAll(fleet, route, call));
  if (route.path == "/v1/sandboxes") return call.Reply(200, items);
  if (route.path == "/v1/tree") return call.Reply(200, ArrangeAsTree(std::move(items)));
  return call.Reply(200, {{"items", items}, {"count", items.size()}});
}

Status Collect(Services& services, Call& call) {
  const sandbox::Freed expired = TRY(CollectGarbage(services));
  const sandbox::Freed freed = TRY(cluster::CollectGarbage(*services.fleet));
  return call.Reply(200, {{"snapshots", expired.snapshots},
                          {"files", freed.files},
                          {"bytes", freed.bytes},
                          {"notes", expired.notes}});
}

Handler Relayed(Services& services, const Route& route, Handler local) {
  Fleet& fleet = *services.fleet;
  const std::string& path = route.path;
  const bool reads = route.method == "GET";
  if (path.starts_with("/v1/sandboxes/{id}") || path.starts_with("/v1/databases/{id}")) {
    return [&](Services&, Call& call) -> Status {
      if (path.ends_with("/links")) {
        TRY(CheckNeighbours(fleet, call.Param("id"), Text(call.body(), "sandbox_id")));
      }
      return ToHolder(fleet, route, call, call.Param("id"));
    };
  }
  if (path == "/v1/sandboxes" || path == "/v1/databases" || path == "/v1/tree") {
    return [&, reads](Services&, Call& call) {
      if (reads) return ListAll(fleet, route, call);
      const std::string client = Text(call.body(), "sandbox_id");
      return client.empty() ? ToBestWorker(fleet, route, call)
                            : ToHolder(fleet, route, call, client);
    };
  }
  const bool shows_template = reads && path.starts_with("/v1/templates") && !path.ends_with("{id}");
  if (shows_template || path == "/v1/templates/import" || path == "/v1/platform") {
    return [&](Services&, Call& call) { return ToBestWorker(fleet, route, call); };
  }
  if (path == "/v1/gc") return Collect;
  if (path != "/healthz") return local;
  return [&fleet, local = std::move(local)](Services& all, Call& call) {
    return fleet.nats.connected()
               ? local(all, call)
               : call.Refuse(503, "lab_failure", "there is no connection to NATS");
  };
}

}  // namespace

void RelayToWorkers(Router& router, Services& services) {
  router.Wrap([&](const Route& route, Handler local) {
    return Relayed(services, route, std::move(local));
  });
}

}  // namespace blastcell::api

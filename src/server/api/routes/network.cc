// A sandbox's traffic and its evidence, callbacks and private links.
#include "server/client/messages/network.h"

#include <fcntl.h>

#include <algorithm>

#include "base/hash.h"
#include "engine/sandbox/stored_traffic.h"
#include "server/api/ownership.h"

namespace blastcell::api {
namespace {

Expected<std::shared_ptr<network::Link>> NetworkOf(const sandbox::Sandbox& box) {
  if (auto link = box.Network()) return link;
  return Fail(Fault::kConflict, box.id(), " has no network while it is ",
              codec::WordFor(box.Describe().state));
}

Expected<SandboxTraffic> ShowTraffic(Services& services, sandbox::Sandbox& box) {
  const auto link = TRY(NetworkOf(box));
  SandboxTraffic traffic{link->Report()};
  auto earlier = TRY(sandbox::StoredTraffic(services.settings.home, box.id()).Reports());
  const auto wakes = std::ranges::count(box.History(), sandbox::LifecycleChange::kWoke,
                                        &sandbox::LifecycleEvent::type);
  if (wakes > std::ssize(earlier)) {
    traffic.cut.emplace_back("traffic from before the sandbox's hibernation is not on this host");
  }
  if (!earlier.empty()) traffic.earlier = std::move(earlier);
  return traffic;
}

Status SendTrafficFile(Services& services, Call& call, sandbox::Sandbox& box,
                       Query<TrafficFileQuery> query) {
  const std::string& name = call.Param("name");
  const bool is_body = IsSha256(name);
  if (is_body || name == "tls-keys.log") {
    TRY(RequireRole(call, Role::kSubmit, "raw evidence"));
  } else if (name != "capture.pcap" && name != "egress.ndjson") {
    return Fail(Fault::kNotFound,
                "ask for capture.pcap, egress.ndjson, tls-keys.log or a body's SHA-256");
  }
  const TempFolder folder = TRY(TempFolder::Create(services.scratch));
  Path path = folder.path();
  if (query->earlier) {
    path = sandbox::StoredTraffic(services.settings.home, box.id()).FolderOf(*query->earlier);
    if (!Exists(path)) {
      return Fail(Fault::kNotFound, "there is no earlier traffic number ", *query->earlier);
    }
  } else {
    const auto link = TRY(NetworkOf(box));
    TRY(link->SaveEvidence(path));
  }
  path /= Path(is_body ? "bodies" : "") / name;
  if (!Exists(path)) return Fail(Fault::kNotFound, "no body has that SHA-256");
  const Fd file = TRY(OpenFile(path, O_RDONLY));
  TRY(Pump(SourceFrom(file.get()), call.ReplyStream(kOctetStream)));
  return {};
}

Expected<model::CallbackRecord> AddCallback(sandbox::Sandbox& box, Body<CallbackRequest> body) {
  const auto link = TRY(NetworkOf(box));
  TRY(link->AddCallback({body->host, body->port.value_or(0)}));
  return link->Report().callbacks.back();
}

Expected<Link> AddLink(Services& services, Call& call, sandbox::Sandbox& box, Body<Link> body) {
  const sandbox::SandboxPtr peer = TRY(services.lab.Find(body->sandbox_id));
  TRY(Enter(services, call, *peer));
  TRY(services.lab.Connect(box, body->name, peer->id()));
  call.Note(peer->id());
  return *body;
}

Status RemoveLink(Call& call, sandbox::Sandbox& box) {
  const auto link = TRY(NetworkOf(box));
  return link->RemovePeer(call.Param("name"));
}

}  // namespace

void AddNetworkRoutes(Router& router) {
  router.Add({.method = "GET",
              .path = "/v1/sandboxes/{id}/network",
              .role = Role::kRead,
              .summary = "The guest's traffic so far, as the `network` of a report",
              .gives_results = true},
             ShowTraffic);
  router.Add({.method = "GET",
              .path = "/v1/sandboxes/{id}/network/{name}",
              .role = Role::kRead,
              .summary = "capture.pcap, egress.ndjson, tls-keys.log, or a body by its SHA-256",
              .media = kOctetStream},
             SendTrafficFile);
  router.Add({.method = "POST",
              .path = "/v1/sandboxes/{id}/callbacks",
              .role = Role::kSubmit,
              .summary = "Listen on a name or a port; the traffic's `callbacks` say who reached it",
              .status = 201},
             AddCallback);
  router.Add({.method = "POST",
              .path = "/v1/sandboxes/{id}/links",
              .role = Role::kSubmit,
              .summary = "Let this guest reach the TCP ports of another under a host name",
              .status = 201},
             AddLink);
  router.Add({.method = "DELETE",
              .path = "/v1/sandboxes/{id}/links/{name}",
              .role = Role::kSubmit,
              .summary = "Remove a link, and end its connections",
              .status = 204},
             RemoveLink);
}

}  // namespace blastcell::api

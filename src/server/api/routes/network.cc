// A sandbox's traffic and its evidence, callbacks and private links.
#include <fcntl.h>

#include <algorithm>

#include "base/hash.h"
#include "base/json.h"
#include "codec/json.h"
#include "engine/sandbox/stored_traffic.h"
#include "server/api/jobs.h"
#include "server/api/ownership.h"
#include "server/api/sandboxes.h"

namespace blastcell::api {
namespace {

using sandbox::Sandbox;

Expected<std::shared_ptr<network::Link>> LinkOf(const Sandbox& box) {
  if (auto link = box.Network()) return link;
  return Fail(Fault::kConflict, box.id(), " has no network while it is ",
              NameOf(box.Describe().state));
}

Status Traffic(Services& services, Call& call, Sandbox& box) {
  Json report = codec::ToJson(TRY(LinkOf(box))->Report());
  const auto earlier = TRY(sandbox::StoredTraffic(services.settings.home, box.id()).Reports());
  if (!earlier.empty()) report["earlier"] = codec::ToJson(earlier);
  const std::vector<sandbox::LifecycleEvent> history = box.History();
  if (std::ranges::count(history, sandbox::LifecycleChange::kWoke, &sandbox::LifecycleEvent::type) > std::ssize(earlier)) {
    report["cut"].push_back("traffic from before the sandbox's hibernation is not on this host");
  }
  return call.Reply(200, report);
}

Status Evidence(Services& services, Call& call, Sandbox& box) {
  const std::string& name = call.Param("name");
  const bool is_body = IsSha256(name);
  if (!is_body && name != "capture.pcap" && name != "egress.ndjson" && name != "tls-keys.log") {
    return Fail(Fault::kNotFound,
                "ask for capture.pcap, egress.ndjson, tls-keys.log or a body's SHA-256");
  }
  if (!IsReportFile(name)) TRY(RequireRole(call, Role::kSubmit, "raw evidence"));
  const TempFolder folder = TRY(TempFolder::Create(services.scratch));
  Path path = folder.path();
  if (const int64_t stretch = call.QueryInteger("earlier", 0); stretch > 0) {
    path = sandbox::StoredTraffic(services.settings.home, box.id()).FolderOf(stretch);
    if (!Exists(path))
      return Fail(Fault::kNotFound, "there is no earlier traffic number ", stretch);
  } else {
    const auto link = TRY(LinkOf(box));
    TRY(link->SaveEvidence(path));
  }
  path /= Path(is_body ? "bodies" : "") / name;
  if (!Exists(path)) return Fail(Fault::kNotFound, "no body has that SHA-256");
  const Fd file = TRY(OpenFile(path, O_RDONLY));
  TRY(Pump(SourceFrom(file.get()), call.ReplyStream("application/octet-stream")));
  return {};
}

Status AddCallback(Services&, Call& call, Sandbox& box) {
  const auto link = TRY(LinkOf(box));
  TRY(link->AddCallback(
      {Text(call.body(), "host"), static_cast<uint16_t>(Integer(call.body(), "port"))}));
  return call.Reply(201, codec::ToJson(link->Report().callbacks.back()));
}

Status AddLink(Services& services, Call& call, Sandbox& box) {
  const sandbox::SandboxPtr peer = TRY(services.lab.Find(Text(call.body(), "sandbox_id")));
  TRY(Enter(services, call, *peer));
  TRY(services.lab.Connect(box, Text(call.body(), "name"), peer->id()));
  call.Note(peer->id());
  return call.Reply(201, call.body());
}

Status RemoveLink(Services&, Call& call, Sandbox& box) {
  const auto link = TRY(LinkOf(box));
  return link->RemovePeer(call.Param("name"));
}

}  // namespace

void AddNetworkRoutes(Router& router) {
  router.Add({.method = "GET",
              .path = "/v1/sandboxes/{id}/network",
              .role = Role::kRead,
              .summary = "The guest's traffic so far, as the `network` of a report",
              .reply = R"({"type": "object"})"},
             Traffic);
  router.Add({.method = "GET",
              .path = "/v1/sandboxes/{id}/network/{name}",
              .role = Role::kRead,
              .summary = "capture.pcap, egress.ndjson, tls-keys.log, or a body by its SHA-256",
              .query = R"({"properties": {"earlier": {"type": "integer", "minimum": 1}}})",
              .media = "application/octet-stream"},
             Evidence);
  router.Add({.method = "POST",
              .path = "/v1/sandboxes/{id}/callbacks",
              .role = Role::kSubmit,
              .summary = "Listen on a name or a port; the traffic's `callbacks` say who reached it",
              .body = R"({"additionalProperties": false, "properties": {"host": "string",
                "port": {"type": "integer", "minimum": 1, "maximum": 65535}}})",
              .status = 201,
              .reply = R"({"properties": {"host": "string", "port": "integer", "reached": "boolean",
                "lookups": "[integer]", "connections": "[integer]"}})"},
             AddCallback);
  router.Define("Link", R"({"additionalProperties": false, "required": ["name", "sandbox_id"],
    "properties": {"name": "string", "sandbox_id": "string"}})");
  router.Add({.method = "POST",
              .path = "/v1/sandboxes/{id}/links",
              .role = Role::kSubmit,
              .summary = "Let this guest reach the TCP ports of another under a host name",
              .body = "Link",
              .status = 201,
              .reply = "Link"},
             AddLink);
  router.Add({.method = "DELETE",
              .path = "/v1/sandboxes/{id}/links/{name}",
              .role = Role::kSubmit,
              .summary = "Remove a link, and end its connections",
              .status = 204},
             RemoveLink);
}

}  // namespace blastcell::api

// A guest's TCP ports: which listen, and forwarding to them.
#include <pwd.h>
#include <unistd.h>

#include <set>

#include "base/json.h"
#include "base/text.h"
#include "engine/sandbox/guest.h"
#include "server/api/forwarder.h"
#include "server/api/sandboxes.h"
#include "server/api/server.h"

namespace blastcell::api {
namespace {

using sandbox::Sandbox;

constexpr size_t kMaxForwards = 256;

// By the guest's word.
Expected<std::set<int64_t>> ListeningPorts(Sandbox& box) {
  const sandbox::Result tables =
      TRY(RunCommand(box, sandbox::Shell("cat /proc/net/tcp /proc/net/tcp6", 60s), 1 << 20));
  std::set<int64_t> ports;
  for (const std::string& line : Split(tables.out, '\n')) {
    const std::vector<std::string> fields =
        Split(Trim(line), ' ');  // Number, local, remote, state.
    if (fields.size() < 4 || fields[3] != "0A") continue;
    const int64_t port = ParseInteger(Split(fields[1], ':').back(), 16).value_or(0);
    if (port > 0 && port < 65536) ports.insert(port);
  }
  return ports;
}

Expected<uid_t> AccountNamed(const std::string& name) {
  passwd entry{};
  passwd* found = nullptr;
  char text[16384];
  getpwnam_r(name.c_str(), &entry, text, sizeof text, &found);
  if (found != nullptr) return entry.pw_uid;
  const int64_t number = ParseInteger(name).value_or(-1);
  if (number >= 0 && number < UINT32_MAX) return number;
  return Fail(Fault::kBadInput, "the server's host has no account '", Printable(name), "'");
}

// Root and the server's own account are admins on its Unix socket anyway.
Expected<Forwarder::Access> AccessFor(const Call& call) {
  Forwarder::Access access{{0, geteuid()}, Texts(call.body(), "host_names")};
  if (const std::optional<uid_t> own = call.PeerAccount()) access.accounts.insert(*own);
  for (const std::string& name : Texts(call.body(), "accounts")) {
    access.accounts.insert(TRY(AccountNamed(name)));
  }
  return access;
}

Json PortJson(int64_t port) {
  return {{"port", port}, {"label", ""}, {"source", "detected"}, {"proxy_url", ""}};
}

class Ports {
 public:
  Status List(Call& call, Sandbox& box) {
    std::vector<Json> forwards = ForwardsOf(box.id());
    if (call.QueryFlag("forwarded")) return call.Reply(200, forwards);
    const std::set<int64_t> listening = TRY(ListeningPorts(box));
    std::map<int64_t, Json> ports;
    for (const int64_t port : listening) ports[port] = PortJson(port);
    // Of several for one port, the caller's own is shown.
    std::ranges::stable_partition(
        forwards, [&](const Json& forward) { return Text(forward, "key") != call.caller().name; });
    for (const Json& forward : forwards) ports[Integer(forward, "port")] = forward;
    Json all = Json::array();
    for (auto& [port, json] : ports) {
      json["listening"] = listening.contains(port);
      all.push_back(json);
    }
    return call.Reply(200, all);
  }

  Status Add(Services& services, Call& call) {
    const sandbox::SandboxPtr box = TRY(services.lab.Find(call.Param("id")));
    const Place place{box->id(), Integer(call.body(), "port"), call.caller().key_id};
    const auto wanted = [&keys = services.server.keys(), id = place.key_id] {
      return id.empty() || keys.FindById(id).has_value();
    };
    if (!wanted()) {
      return Fail(Fault::kConflict, "in a cluster, a console link's key cannot forward a port");
    }
    Forwarder::Access access = TRY(AccessFor(call));
    const bool listening = TRY(ListeningPorts(*box)).contains(place.port);
    call.Note(Cat("port ", place.port, " for the uids ", Dump(access.accounts)));

    // These may take a while to go, so that happens after the lock and the reply.
    const Forwards ended = Take([](const auto& entry) { return entry.second.forwarder->over(); });
    std::unique_lock lock(mutex_);
    if (!forwards_.contains(place)) {
      if (forwards_.size() >= kMaxForwards) {
        return Fail(Fault::kBusy, kMaxForwards, " ports are already forwarded");
      }
      Fd listener = TRY(http::ListenTcp({"127.0.0.1", 0}));
      auto forwarder = std::make_unique<Forwarder>(box, place.port, std::move(listener), wanted);
      forwards_[place] = {call.caller().name, "", std::move(forwarder)};
    }
    Forward& forward = forwards_[place];
    forward.label = Text(call.body(), "label");
    forward.forwarder->Allow(std::move(access));
    Json json = Describe(place, forward);
    lock.unlock();
    json["listening"] = listening;
    return call.Reply(201, json);
  }

  Status Remove(Call& call, Sandbox& box) {
    const int64_t port = ParseInteger(call.Param("port")).value_or(0);
    const auto named = [&](const auto& entry) {
      return entry.first.sandbox == box.id() && entry.first.port == port;
    };
    if (!Take(named).empty()) return {};
    return Fail(Fault::kNotFound, "that port is not forwarded");
  }

 private:
  // Each key has its own forward, which ends with it.
  struct Place {
    std::string sandbox;
    int64_t port = 0;
    std::string key_id;
    auto operator<=>(const Place&) const = default;
  };
  struct Forward {
    std::string key_name;
    std::string label;
    std::unique_ptr<Forwarder> forwarder;
  };
  using Forwards = std::map<Place, Forward>;

  static Json Describe(const Place& place, const Forward& forward) {
    const Forwarder::Access access = forward.forwarder->access();
    Json json = PortJson(place.port);
    json.update({{"label", forward.label},
                 {"source", "user"},
                 {"proxy_url", "http://" + http::FormatAddress(forward.forwarder->address())},
                 {"key", forward.key_name},
                 {"uids", access.accounts},
                 {"host_names", access.host_names}});
    return json;
  }

  std::vector<Json> ForwardsOf(const std::string& sandbox) {
    std::vector<Json> found;
    const std::lock_guard lock(mutex_);
    for (const auto& [place, forward] : forwards_) {
      if (place.sandbox != sandbox || forward.forwarder->over()) continue;
      found.push_back(Describe(place, forward));
    }
    return found;
  }

  Forwards Take(const std::function<bool(const Forwards::value_type&)>& chosen) {
    Forwards taken;
    const std::lock_guard lock(mutex_);
    for (auto at = forwards_.begin(); at != forwards_.end();) {
      const auto here = at++;
      if (chosen(*here)) taken.insert(forwards_.extract(here));
    }
    return taken;
  }

  std::mutex mutex_;
  Forwards forwards_;
};

}  // namespace

void AddPortsRoutes(Router& router) {
  const auto ports = std::make_shared<Ports>();
  router.Define("Port", R"({"properties": {"port": "integer", "label": "string",
    "listening": "boolean", "source": {"enum": ["detected", "user"]}, "proxy_url": "string",
    "key": "string", "uids": "[integer]", "host_names": "[string]"}})");
  router.Add({.method = "GET",
              .path = "/v1/sandboxes/{id}/ports",
              .role = Role::kSubmit,
              .summary = "The guest's listening and forwarded TCP ports, or only the `forwarded`",
              .query = R"({"properties": {"forwarded": "boolean"}})",
              .reply = "[Port]"},
             [ports](Services&, Call& call, Sandbox& box) { return ports->List(call, box); });
  router.Add({.method = "POST",
              .path = "/v1/sandboxes/{id}/ports",
              .role = Role::kSubmit,
              .summary = "Forward a free port of the server's loopback to this port of the guest",
              .body = R"({"additionalProperties": false, "required": ["port"], "properties": {
                "port": {"type": "integer", "minimum": 1, "maximum": 65535},
                "label": {"type": "string", "maxLength": 128},
                "accounts": {"type": "array", "maxItems": 16,
                  "items": {"type": "string", "maxLength": 64},
                  "description": "Names or uids on the server's host that may connect too."},
                "host_names": {"type": "array", "maxItems": 16,
                  "items": {"type": "string", "maxLength": 253},
                  "description": "Further values of Host; * turns the checks of HTTP off."}}})",
              .status = 201,
              .reply = "Port"},
             [ports](Services& services, Call& call) { return ports->Add(services, call); });
  router.Add({.method = "DELETE",
              .path = "/v1/sandboxes/{id}/ports/{port}",
              .role = Role::kSubmit,
              .summary = "Stop forwarding a port",
              .status = 204},
             [ports](Services&, Call& call, Sandbox& box) { return ports->Remove(call, box); });
}

}  // namespace blastcell::api

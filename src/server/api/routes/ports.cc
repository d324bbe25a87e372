// A guest's TCP ports: which listen, and forwarding to them.
#include <pwd.h>
#include <unistd.h>

#include <algorithm>
#include <set>

#include "base/text.h"
#include "engine/sandbox/guest.h"
#include "server/api/forwarder.h"
#include "server/api/server.h"
#include "server/api/services.h"
#include "server/client/messages/network.h"

namespace blastcell::api {
namespace {

constexpr size_t kMaxForwards = 256;

// By the guest's word.
Expected<std::set<uint16_t>> ListeningPorts(sandbox::Sandbox& box) {
  const sandbox::Result tables =
      TRY(RunCommand(box, sandbox::Shell("cat /proc/net/tcp /proc/net/tcp6", 60s), 1 << 20));
  std::set<uint16_t> ports;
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
Expected<Forwarder::Access> AccessFor(const Call& call, const ForwardRequest& request) {
  Forwarder::Access access{{0, geteuid()}, request.host_names};
  if (const std::optional<uid_t> own = call.PeerAccount()) access.accounts.insert(*own);
  for (const std::string& name : request.accounts) {
    access.accounts.insert(TRY(AccountNamed(name)));
  }
  return access;
}

class Ports {
 public:
  Expected<std::vector<Port>> List(const Call& call, sandbox::Sandbox& box,
                                   const PortQuery& query) {
    std::vector<Port> forwards = ForwardsOf(box.id());
    if (query.forwarded) return forwards;
    const std::set<uint16_t> listening = TRY(ListeningPorts(box));
    std::map<uint16_t, Port> ports;
    for (const uint16_t port : listening) ports[port] = {.port = port};
    // Of several for one port, the caller's own is shown.
    std::ranges::stable_partition(
        forwards, [&](const Port& forward) { return forward.key != call.caller().name; });
    for (const Port& forward : forwards) ports[forward.port] = forward;
    std::vector<Port> all;
    for (auto& [number, port] : ports) {
      port.listening = listening.contains(number);
      all.push_back(std::move(port));
    }
    return all;
  }

  Expected<Port> Add(Services& services, Call& call, const ForwardRequest& request) {
    const sandbox::SandboxPtr box = TRY(services.lab.Find(call.Param("id")));
    const Place place{box->id(), request.port, call.caller().key_id};
    const auto wanted = [&keys = services.server.keys(), id = place.key_id] {
      return id.empty() || keys.FindById(id).has_value();
    };
    if (!wanted()) {
      return Fail(Fault::kConflict, "in a cluster, a console link's key cannot forward a port");
    }
    Forwarder::Access access = TRY(AccessFor(call, request));
    const bool listening = TRY(ListeningPorts(*box)).contains(place.port);
    call.Note(Cat("port ", place.port, " for the uids ",
                  codec::Encode(std::vector(access.accounts.begin(), access.accounts.end()))));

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
    forward.label = request.label;
    forward.forwarder->Allow(std::move(access));
    Port port = Describe(place, forward);
    lock.unlock();
    port.listening = listening;
    return port;
  }

  Status Remove(Call& call, sandbox::Sandbox& box) {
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
    uint16_t port = 0;
    std::string key_id;
    auto operator<=>(const Place&) const = default;
  };
  struct Forward {
    std::string key_name;
    std::string label;
    std::unique_ptr<Forwarder> forwarder;
  };
  using Forwards = std::map<Place, Forward>;

  static Port Describe(const Place& place, const Forward& forward) {
    const Forwarder::Access access = forward.forwarder->access();
    return {.port = place.port,
            .label = forward.label,
            .source = PortSource::kUser,
            .proxy_url = "http://" + http::FormatAddress(forward.forwarder->address()),
            .key = forward.key_name,
            .uids = std::vector(access.accounts.begin(), access.accounts.end()),
            .host_names = access.host_names};
  }

  std::vector<Port> ForwardsOf(const std::string& sandbox) {
    std::vector<Port> found;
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
  router.Add({.method = "GET",
              .path = "/v1/sandboxes/{id}/ports",
              .role = Role::kSubmit,
              .summary = "The guest's listening and forwarded TCP ports, or only the `forwarded`"},
             [ports](Call& call, sandbox::Sandbox& box, Query<PortQuery> query) {
               return ports->List(call, box, *query);
             });
  router.Add({.method = "POST",
              .path = "/v1/sandboxes/{id}/ports",
              .role = Role::kSubmit,
              .summary = "Forward a free port of the server's loopback to this port of the guest",
              .status = 201},
             [ports](Services& services, Call& call, Body<ForwardRequest> body) {
               return ports->Add(services, call, *body);
             });
  router.Add({.method = "DELETE",
              .path = "/v1/sandboxes/{id}/ports/{port}",
              .role = Role::kSubmit,
              .summary = "Stop forwarding a port",
              .status = 204},
             [ports](Call& call, sandbox::Sandbox& box) { return ports->Remove(call, box); });
}

}  // namespace blastcell::api

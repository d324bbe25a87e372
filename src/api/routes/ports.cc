// A guest's TCP ports: which listen, and forwarding to them.
#include <set>

#include "api/forwarder.h"
#include "api/sandboxes.h"
#include "base/json.h"
#include "base/text.h"
#include "sandbox/guest.h"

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

class Ports {
 public:
  Status List(Call& call, Sandbox& box) {
    const std::set<int64_t> listening = TRY(ListeningPorts(box));
    std::set<int64_t> ports = listening;
    const std::lock_guard lock(mutex_);
    for (const auto& [key, forward] : forwards_) {
      if (key.first == box.id()) ports.insert(key.second);
    }
    Json all = Json::array();
    for (const int64_t port : ports) all.push_back(Describe({box.id(), port}, listening));
    return call.Reply(200, all);
  }

  Status Add(Services& services, Call& call) {
    const sandbox::SandboxPtr box = TRY(services.lab.Find(call.Param("id")));
    const Key key{box->id(), Integer(call.body(), "port")};
    const std::set<int64_t> listening = TRY(ListeningPorts(*box));
    const std::lock_guard lock(mutex_);
    std::erase_if(forwards_, [](const auto& entry) { return entry.second.forwarder->over(); });
    if (!forwards_.contains(key)) {
      if (forwards_.size() >= kMaxForwards) {
        return Fail(Fault::kBusy, kMaxForwards, " ports are already forwarded");
      }
      Fd listener = TRY(http::ListenTcp({"127.0.0.1", 0}));
      forwards_[key].forwarder = std::make_unique<Forwarder>(box, key.second, std::move(listener));
    }
    forwards_[key].label = Text(call.body(), "label");
    return call.Reply(201, Describe(key, listening));
  }

  Status Remove(Call& call, Sandbox& box) {
    std::unique_lock lock(mutex_);
    const auto gone = forwards_.extract({box.id(), ParseInteger(call.Param("port")).value_or(0)});
    lock.unlock();
    if (gone) return {};
    return Fail(Fault::kNotFound, "that port is not forwarded");
  }

 private:
  using Key = std::pair<std::string, int64_t>;
  struct Forward {
    std::string label;
    std::unique_ptr<Forwarder> forwarder;
  };

  [[nodiscard]] Json Describe(const Key& key, const std::set<int64_t>& listening) const {
    Json json{{"port", key.second},
              {"label", ""},
              {"listening", listening.contains(key.second)},
              {"source", "detected"},
              {"proxy_url", ""}};
    if (const auto found = forwards_.find(key); found != forwards_.end()) {
      const std::string address = http::FormatAddress(found->second.forwarder->address());
      json.update(
          {{"label", found->second.label}, {"source", "user"}, {"proxy_url", "http://" + address}});
    }
    return json;
  }

  std::mutex mutex_;
  std::map<Key, Forward> forwards_;
};

}  // namespace

void AddPortsRoutes(Router& router, Services& services) {
  const auto ports = std::make_shared<Ports>();
  router.Define("Port", R"({"properties": {"port": "integer", "label": "string",
    "listening": "boolean", "source": {"enum": ["detected", "user"]}, "proxy_url": "string"}})");
  router.Add({.method = "GET",
              .path = "/v1/sandboxes/{id}/ports",
              .role = Role::kSubmit,
              .summary = "The guest's listening and forwarded TCP ports",
              .reply = "[Port]"},
             WithSandbox(services, [ports](Services&, Call& call, Sandbox& box) {
               return ports->List(call, box);
             }));
  router.Add({.method = "POST",
              .path = "/v1/sandboxes/{id}/ports",
              .role = Role::kSubmit,
              .summary = "Forward a free port of the server's loopback to this port of the guest",
              .body = R"({"additionalProperties": false, "required": ["port"], "properties": {
                "port": {"type": "integer", "minimum": 1, "maximum": 65535},
                "label": {"type": "string", "maxLength": 128}}})",
              .status = 201,
              .reply = "Port"},
             [ports, &services](Call& call) { return ports->Add(services, call); });
  router.Add({.method = "DELETE",
              .path = "/v1/sandboxes/{id}/ports/{port}",
              .role = Role::kSubmit,
              .summary = "Stop forwarding a port",
              .status = 204},
             WithSandbox(services, [ports](Services&, Call& call, Sandbox& box) {
               return ports->Remove(call, box);
             }));
}

}  // namespace blastcell::api

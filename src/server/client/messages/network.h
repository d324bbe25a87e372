#pragma once
#include "model/traffic.h"
#include "server/client/messages/sandboxes.h"

// A sandbox's traffic, links and ports, and decoy databases. S stands for /v1/sandboxes/{id}.
namespace blastcell::api {

// GET S/network
struct SandboxTraffic : model::Traffic {
  std::optional<std::vector<model::Traffic>> earlier;

  static void Annotate(codec::Notes<SandboxTraffic>& notes) {
    notes(&SandboxTraffic::earlier)
        .About("What it sent before each hibernation, the oldest first.");
  }
};
BOOST_DESCRIBE_STRUCT(SandboxTraffic, (model::Traffic), (earlier))

// GET S/network/{name}
struct TrafficFileQuery {
  std::optional<int64_t> earlier;

  static void Annotate(codec::Notes<TrafficFileQuery>& notes) {
    notes(&TrafficFileQuery::earlier)
        .AtLeast(1)
        .About("Which of the traffic's `earlier`, counted from 1.");
  }
};
BOOST_DESCRIBE_STRUCT(TrafficFileQuery, (), (earlier))

// POST S/callbacks, which gives a model::CallbackRecord.
struct CallbackRequest {
  std::string host;
  std::optional<uint16_t> port;

  static void Annotate(codec::Notes<CallbackRequest>& notes) {
    notes.HasDefaults();
    notes(&CallbackRequest::port).Range(1, 65535);
  }
};
BOOST_DESCRIBE_STRUCT(CallbackRequest, (), (host, port))

// POST S/links, both ways.
struct Link {
  std::string name;
  std::string sandbox_id;
};
BOOST_DESCRIBE_STRUCT(Link, (), (name, sandbox_id))

// GET S/ports
struct PortQuery {
  bool forwarded = false;

  static void Annotate(codec::Notes<PortQuery>& notes) { notes.HasDefaults(); }
};
BOOST_DESCRIBE_STRUCT(PortQuery, (), (forwarded))

// POST S/ports
struct ForwardRequest {
  uint16_t port = 0;
  std::string label;
  std::vector<std::string> accounts;
  std::vector<std::string> host_names;

  static void Annotate(codec::Notes<ForwardRequest>& notes) {
    notes.HasDefaults();
    notes(&ForwardRequest::port).Required().Range(1, 65535);
    notes(&ForwardRequest::label).Size(0, 128);
    notes(&ForwardRequest::accounts)
        .Size(0, 16)
        .About("Names or uids on the server's host that may connect too.")
        .Items()
        .Size(0, 64);
    notes(&ForwardRequest::host_names)
        .Size(0, 16)
        .About("Further values of Host; * turns the checks of HTTP off.")
        .Items()
        .Size(0, 253);
  }
};
BOOST_DESCRIBE_STRUCT(ForwardRequest, (), (port, label, accounts, host_names))

enum class PortSource { kDetected, kUser };
BOOST_DESCRIBE_ENUM(PortSource, kDetected, kUser)

struct Port {
  uint16_t port = 0;
  std::string label;
  PortSource source = PortSource::kDetected;
  std::string proxy_url;
  std::optional<std::string> key;
  std::optional<std::vector<uint32_t>> uids;
  std::optional<std::vector<std::string>> host_names;
  std::optional<bool> listening;

  static void Annotate(codec::Notes<Port>& notes) {
    notes(&Port::proxy_url).About("Where it is forwarded, if it is.");
    notes(&Port::key).About("The name of the key that asked for the forward.");
    notes(&Port::uids).About("The accounts that may connect.");
  }
};
BOOST_DESCRIBE_STRUCT(Port, (), (port, label, source, proxy_url, key, uids, host_names, listening))

// POST /v1/databases
struct DatabaseRequest {
  std::string sandbox_id;
  std::optional<std::string> host;
  std::string label;
  std::optional<double> ttl_seconds;
  Metadata metadata;
  std::optional<std::string> size;
  std::optional<bool> always_on;
  std::optional<int64_t> cpu;
  std::optional<int64_t> memory_mb;

  static void Annotate(codec::Notes<DatabaseRequest>& notes) {
    notes.HasDefaults();
    LimitTtl(notes(&DatabaseRequest::ttl_seconds));
    model::LimitMetadata(notes(&DatabaseRequest::metadata));
    notes(&DatabaseRequest::size).About("Ignored.");
    notes(&DatabaseRequest::always_on).About("Ignored.");
    notes(&DatabaseRequest::cpu).About("Ignored.");
    notes(&DatabaseRequest::memory_mb).About("Ignored.");
  }
};
BOOST_DESCRIBE_STRUCT(DatabaseRequest, (),
                      (sandbox_id, host, label, ttl_seconds, metadata, size, always_on, cpu,
                       memory_mb))

struct Database {
  std::string id;
  sandbox::State status = sandbox::State::kRunning;
  std::string template_;
  std::string label;
  std::string host;
  uint16_t port = 0;
  std::string database;
  std::string username;
  std::string password;
  std::string connection_url;
  std::string expires_at;
  std::string error;
};
BOOST_DESCRIBE_STRUCT(Database, (),
                      (id, status, template_, label, host, port, database, username, password,
                       connection_url, expires_at, error))

struct DatabaseList {
  std::vector<Database> items;
  uint64_t count = 0;
};
BOOST_DESCRIBE_STRUCT(DatabaseList, (), (items, count))

}  // namespace blastcell::api

#pragma once
#include "model/environment.h"

// What a guest sent to the fake internet, and what answered. Every text is the guest's, and
// hostile.
namespace blastcell::model {

enum class LookupResult { kAnswered, kNxdomain, kRefused };
BOOST_DESCRIBE_ENUM(LookupResult, kAnswered, kNxdomain, kRefused)

enum class Transport { kTcp, kUdp, kIcmp };
BOOST_DESCRIBE_ENUM(Transport, kTcp, kUdp, kIcmp)

enum class ConnectionOutcome { kDenied, kFaked, kAllowed };
BOOST_DESCRIBE_ENUM(ConnectionOutcome, kDenied, kFaked, kAllowed)

enum class Direction { kDownload, kUpload };
BOOST_DESCRIBE_ENUM(Direction, kDownload, kUpload)

struct TrafficEntry {
  uint64_t id = 0;
  int64_t time_ms = 0;
  // A detonation's record can span several guests, each of which counts its ids afresh.
  std::optional<bool> before_fork;
  std::optional<bool> after_reboot;
};
BOOST_DESCRIBE_STRUCT(TrafficEntry, (), (id, time_ms, before_fork, after_reboot))

// Something that was said within the connection of that id.
struct ConnectionEntry : TrafficEntry {
  uint64_t connection = 0;
  uint64_t source_port = 0;
};
BOOST_DESCRIBE_STRUCT(ConnectionEntry, (TrafficEntry), (connection, source_port))

struct Lookup : ConnectionEntry {
  std::string name;
  std::string type;
  std::string resolver;
  LookupResult result = LookupResult::kAnswered;
  std::vector<std::string> answers;
  bool scripted = false;

  static void Annotate(codec::Notes<Lookup>& notes) {
    notes.About("A DNS lookup. Its answers are made up or scripted.");
  }
};
BOOST_DESCRIBE_STRUCT(Lookup, (ConnectionEntry), (name, type, resolver, result, answers, scripted))

struct Connection : TrafficEntry {
  Transport protocol = Transport::kTcp;
  std::string address;
  uint64_t port = 0;
  uint64_t source_port = 0;
  std::string name;
  bool address_made_up = false;
  ConnectionOutcome outcome = ConnectionOutcome::kDenied;
  std::string reason;
  std::string service;
  bool tls = false;
  std::string server_name;
  codec::Nullable<std::string> data_sha256;
  uint64_t data_size = 0;
  std::string data_preview;
  codec::Nullable<std::string> reply_sha256;
  uint64_t reply_size = 0;
  std::string reply_preview;

  static void Annotate(codec::Notes<Connection>& notes) {
    notes.About("A TCP connection, UDP exchange or ping. `data` is what no service understood.");
    notes(&Connection::data_sha256).Sha256();
    notes(&Connection::reply_sha256).Sha256();
  }
};
BOOST_DESCRIBE_STRUCT(Connection, (TrafficEntry),
                      (protocol, address, port, source_port, name, address_made_up, outcome, reason,
                       service, tls, server_name, data_sha256, data_size, data_preview,
                       reply_sha256, reply_size, reply_preview))

// The lab makes up the address of every name, so people are told the name.
inline const std::string& HostOf(const Connection& connection) {
  return connection.name.empty() ? connection.address : connection.name;
}

struct HttpExchange : ConnectionEntry {
  std::string method;
  std::string host;
  std::string path;
  bool tls = false;
  uint64_t port = 0;
  std::string user_agent;
  std::string headers;
  codec::Nullable<std::string> body_sha256;
  uint64_t body_size = 0;
  std::string body_preview;
  uint64_t status = 0;
  std::string response_type;
  codec::Nullable<std::string> response_sha256;
  uint64_t response_size = 0;
  std::string response_preview;
  bool response_made_up = false;
  bool scripted = false;

  static void Annotate(codec::Notes<HttpExchange>& notes) {
    notes.About("An HTTP request, and what answered it.");
    notes(&HttpExchange::body_sha256).Sha256();
    notes(&HttpExchange::response_sha256).Sha256();
  }
};
BOOST_DESCRIBE_STRUCT(HttpExchange, (ConnectionEntry),
                      (method, host, path, tls, port, user_agent, headers, body_sha256, body_size,
                       body_preview, status, response_type, response_sha256, response_size,
                       response_preview, response_made_up, scripted))

struct Mail : ConnectionEntry {
  std::string from;
  std::vector<std::string> to;
  std::string subject;
  codec::Nullable<std::string> message_sha256;
  uint64_t message_size = 0;
  std::string message_preview;

  static void Annotate(codec::Notes<Mail>& notes) { notes(&Mail::message_sha256).Sha256(); }
};
BOOST_DESCRIBE_STRUCT(Mail, (ConnectionEntry),
                      (from, to, subject, message_sha256, message_size, message_preview))

struct IrcSession : ConnectionEntry {
  std::string nick;
  std::string user;
  std::vector<std::string> channels;
  std::vector<std::string> lines;
};
BOOST_DESCRIBE_STRUCT(IrcSession, (ConnectionEntry), (nick, user, channels, lines))

struct TlsFailure : ConnectionEntry {
  std::string server_name;
  std::string reason;
  bool refused = false;

  static void Annotate(codec::Notes<TlsFailure>& notes) {
    notes.About("A client that refused the lab's certificate, or left right after the handshake.");
    notes(&TlsFailure::refused)
        .Defaulted()
        .About("The client ended the handshake with a TLS alert.");
  }
};
BOOST_DESCRIBE_STRUCT(TlsFailure, (ConnectionEntry), (server_name, reason, refused))

struct Login : ConnectionEntry {
  std::string service;
  std::string user;
  std::string password;

  static void Annotate(codec::Notes<Login>& notes) {
    notes.About("A login that the guest offered.");
  }
};
BOOST_DESCRIBE_STRUCT(Login, (ConnectionEntry), (service, user, password))

struct Transfer : ConnectionEntry {
  std::string service;
  Direction direction = Direction::kDownload;
  std::string path;
  codec::Nullable<std::string> content_sha256;
  uint64_t content_size = 0;
  std::string content_preview;

  static void Annotate(codec::Notes<Transfer>& notes) {
    notes.About("A file sent by FTP or TFTP.");
    notes(&Transfer::content_sha256).Sha256();
  }
};
BOOST_DESCRIBE_STRUCT(Transfer, (ConnectionEntry),
                      (service, direction, path, content_sha256, content_size, content_preview))

struct ServiceMessage : ConnectionEntry {
  std::string service;
  std::string topic;
  std::string text;

  static void Annotate(codec::Notes<ServiceMessage>& notes) {
    notes.About("A command or message to one of the other services.");
  }
};
BOOST_DESCRIBE_STRUCT(ServiceMessage, (ConnectionEntry), (service, topic, text))

struct SqlQuery : ConnectionEntry {
  std::string user;
  std::string database;
  std::string text;

  static void Annotate(codec::Notes<SqlQuery>& notes) {
    notes.About("SQL sent to a linked or allowed PostgreSQL.");
  }
};
BOOST_DESCRIBE_STRUCT(SqlQuery, (ConnectionEntry), (user, database, text))

struct SecondStage : ConnectionEntry {
  std::string host;
  uint64_t port = 0;
  std::string path;
  codec::Nullable<std::string> content_sha256;
  uint64_t content_size = 0;
  std::string content_preview;

  static void Annotate(codec::Notes<SecondStage>& notes) {
    notes.About("What an allowed host really sent.");
    notes(&SecondStage::content_sha256).Sha256();
  }
};
BOOST_DESCRIBE_STRUCT(SecondStage, (ConnectionEntry),
                      (host, port, path, content_sha256, content_size, content_preview))

struct EgressDecision : TrafficEntry {
  std::string host;
  uint64_t port = 0;
  std::string address;
  ConnectionOutcome outcome = ConnectionOutcome::kDenied;
  std::string reason;

  static void Annotate(codec::Notes<EgressDecision>& notes) {
    notes.About("The server's own decision on a connection that asked to leave.");
  }
};
BOOST_DESCRIBE_STRUCT(EgressDecision, (TrafficEntry), (host, port, address, outcome, reason))

struct CallbackRecord {
  std::string host;
  uint64_t port = 0;
  bool reached = false;
  std::vector<uint64_t> lookups;
  std::vector<uint64_t> connections;

  static void Annotate(codec::Notes<CallbackRecord>& notes) {
    notes.About(
        "A callback listener, with the ids of the lookups and connections that reached it.");
  }
};
BOOST_DESCRIBE_STRUCT(CallbackRecord, (), (host, port, reached, lookups, connections))

struct Traffic : NetworkSetup {
  std::vector<Lookup> dns;
  std::vector<Connection> connections;
  std::vector<HttpExchange> http;
  std::vector<Mail> smtp;
  std::vector<IrcSession> irc;
  std::vector<TlsFailure> tls_failures;
  std::vector<Login> credentials;
  std::vector<Transfer> transfers;
  std::vector<ServiceMessage> messages;
  std::vector<SqlQuery> queries;
  std::vector<SecondStage> second_stages;
  std::vector<EgressDecision> egress;
  std::vector<CallbackRecord> callbacks;
  std::vector<std::string> links;
  std::vector<std::string> cut;

  static void Annotate(codec::Notes<Traffic>& notes) {
    notes.About("The network of a report. All text comes from the guest, and is hostile.");
    notes(&Traffic::cut).About("Why this record is not complete.");
  }
};
BOOST_DESCRIBE_STRUCT(Traffic, (NetworkSetup),
                      (dns, connections, http, smtp, irc, tls_failures, credentials, transfers,
                       messages, queries, second_stages, egress, callbacks, links, cut))

// A report's `network` if no guest got as far as to have one.
struct NoTraffic {
  std::vector<Lookup> dns;
  std::vector<Connection> connections;
  std::vector<HttpExchange> http;
  std::vector<Mail> smtp;
  std::vector<IrcSession> irc;
  std::vector<TlsFailure> tls_failures;

  static void Annotate(codec::Notes<NoTraffic>& notes) {
    notes.About("No traffic was recorded, so every list is empty.");
    notes(&NoTraffic::dns).Size(0, 0);
    notes(&NoTraffic::connections).Size(0, 0);
    notes(&NoTraffic::http).Size(0, 0);
    notes(&NoTraffic::smtp).Size(0, 0);
    notes(&NoTraffic::irc).Size(0, 0);
    notes(&NoTraffic::tls_failures).Size(0, 0);
  }
};
BOOST_DESCRIBE_STRUCT(NoTraffic, (), (dns, connections, http, smtp, irc, tls_failures))

}  // namespace blastcell::model

extern template const blastcell::codec::Type& blastcell::codec::TypeOf<blastcell::model::Traffic>();

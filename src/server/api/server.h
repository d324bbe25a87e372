#pragma once
#include <atomic>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "server/api/audit.h"
#include "server/api/connections.h"
#include "server/api/gate.h"
#include "server/api/metrics.h"
#include "server/api/open_calls.h"
#include "server/api/router.h"
#include "server/api/webhook.h"
#include "server/http/sockets.h"

namespace blastcell::api {

struct ServerSettings {
  Path home;
  bool is_private = false;
  std::optional<http::Address> listen;  // Besides the Unix socket.
  Path tls_certificate;
  Path tls_key;
  std::vector<std::string> host_names;
  double calls_per_second = 1000;  // For each key.
  bool fetches_for_all = false;    // See Server::MayFetch.
  std::optional<Webhook> webhook;
  std::string build_stamp;  // See server/client/private_server.h.
  std::string settings_stamp;
};

// Takes connections, a thread for each, and passes their calls through the gate to the router.
// Thread-safe.
class Server {
 public:
  static constexpr size_t kMaxConnections = 2048;  // On each of the two sockets.
  static constexpr Millis kIdleConnection = 75s;   // Also the time for a request's head.
  static constexpr Millis kFirstRequest = 10s;     // On TCP, with the TLS handshake.

  Server(ServerSettings settings, store::Store& store);
  Status Listen();
  // The URL on TCP. A server that has none begins to listen on the loopback: on the port that it
  // had last, so that bookmarks hold, or else on a free one.
  Expected<std::string> OfferTcp();
  // Accepts connections until RequestStop, and calls `tick` every second.
  void Run(const std::function<void()>& tick);
  void RequestStop();
  void HangUp();  // Stops listening, and breaks every connection.
  // Waits for the threads of the connections. Unless it returns true, never destroy this object.
  bool Drain(Deadline deadline);

  [[nodiscard]] const ServerSettings& settings() const { return settings_; }
  // A registry may be private, and is asked with the server's own login.
  [[nodiscard]] bool MayFetch(const Caller& caller) const {
    return caller.role >= (settings_.fetches_for_all ? Role::kSubmit : Role::kAdmin);
  }
  std::string url();  // Empty without TCP.
  [[nodiscard]] size_t active_calls() const { return active_calls_; }
  [[nodiscard]] Deadline last_call() const { return last_call_; }
  Router& router() { return router_; }
  Keys& keys() { return keys_; }
  OpenCalls& open_calls() { return open_calls_; }
  AuditLog& audit() { return audit_; }
  Metrics& metrics() { return metrics_; }

 private:
  Status ListenTcp(const http::Address& address);
  void Admit(int listener, bool local);
  Connections& ConnectionsOf(const Peer& peer) { return peer.local ? local_ : remote_; }
  void Converse(const Connections::Pointer& connection, const Peer& peer);
  bool Answer(Call& call, const Connections::Pointer& connection);

  const ServerSettings settings_;
  Router router_;
  Keys keys_;
  Gate gate_;
  AuditLog audit_;
  Metrics metrics_;
  http::TlsContext tls_;
  std::string url_;
  Fd unix_listener_;
  Fd tcp_listener_;
  Fd wake_event_;
  std::atomic<bool> stopping_ = false;
  std::atomic<size_t> active_calls_ = 0;
  std::atomic<Deadline> last_call_ = Now();
  std::mutex mutex_;
  Connections remote_{kMaxConnections};
  Connections local_{kMaxConnections};
  OpenCalls open_calls_{keys_, kMaxConnections};
};

}  // namespace blastcell::api

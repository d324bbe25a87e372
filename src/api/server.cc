#include "api/server.h"

#include <poll.h>
#include <sys/eventfd.h>
#include <sys/socket.h>
#include <unistd.h>

#include <thread>

#include "base/json.h"
#include "base/text.h"
#include "client/private_server.h"

namespace blastcell::api {
namespace {

bool IsOwner(int socket) {
  ucred peer{};
  socklen_t size = sizeof peer;
  return getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 &&
         (peer.uid == geteuid() || peer.uid == 0);
}

// Changes, refusals at the gate, and whatever takes bytes out of the lab.
bool IsAudited(const Route& route, int status) {
  if (status == 401 || status == 403) return true;
  if (status == 429 || route.role == Role::kAnyone) return false;
  if (route.path.starts_with("/apiv2/tasks/delete/")) return true;  // A GET, as CAPE has it.
  return route.method != "GET" || route.status == 101 || route.media == "application/octet-stream";
}

Json AuditEntry(const Call& call, const Peer& peer, const std::string& caller, int64_t began) {
  Json entry{{"time", FormatTime(began)},
             {"key", caller},
             {"peer", peer.address},
             {"method", call.head().method},
             {"path", call.path().substr(0, 500)},
             {"status", call.status()},
             {"duration_ms", WallMillis() - began}};
  for (const char* name : {"path", "name"}) {
    const std::string file = call.Query(name);
    if (!file.empty()) entry["file"] = ValidUtf8(file.substr(0, 500));
  }
  if (!call.note().empty()) entry["detail"] = ValidUtf8(call.note().substr(0, 2000));
  return entry;
}

void TurnAway(http::Connection& connection, int status, std::string_view code,
              const std::string& message) {
  const std::string body = Dump({{"error", message}, {"code", code}}) + "\n";
  const http::Fields headers{{"Content-Type", "application/json"},
                             {"Content-Length", Cat(body.size())},
                             {"Connection", "close"}};
  (void)connection.Write(http::FormatHead(http::StatusLine(status), headers) + body, After(1s));
}

}  // namespace

Server::Server(ServerSettings settings, store::Store& store)
    : settings_(std::move(settings)),
      keys_(store),
      gate_(keys_, settings_.calls_per_second, settings_.host_names),
      audit_(settings_.home / "audit.log"),
      wake_event_(eventfd(0, EFD_CLOEXEC)) {}

Status Server::Listen() {
  TRY(keys_.Load());
  if (!settings_.tls_certificate.empty()) {
    tls_ = TRY(http::ServerTls(settings_.tls_certificate, settings_.tls_key));
  }
  if (settings_.listen) TRY(ListenTcp(*settings_.listen));
  unix_listener_ = TRY(http::ListenUnix(client::SocketPath(settings_.home)));
  return {};
}

Status Server::ListenTcp(const http::Address& address) {
  tcp_listener_ = TRY(http::ListenTcp(address));
  url_ = (tls_ ? "https://" : "http://") +
         http::FormatAddress(http::LocalAddress(tcp_listener_.get()));
  return {};
}

Expected<std::string> Server::OfferTcp() {
  const std::lock_guard lock(mutex_);
  if (url_.empty()) TRY(ListenTcp({"127.0.0.1", 0}));
  eventfd_write(wake_event_.get(), 1);
  return url_;
}

std::string Server::url() {
  const std::lock_guard lock(mutex_);
  return url_;
}

void Server::Run(const std::function<void()>& tick) {
  for (Deadline next_tick = After(1s); !stopping_;) {
    std::unique_lock lock(mutex_);
    pollfd watched[] = {{wake_event_.get(), POLLIN, 0},
                        {unix_listener_.get(), POLLIN, 0},
                        {tcp_listener_.get(), POLLIN, 0}};
    lock.unlock();
    poll(watched, std::size(watched), 1000);
    if (eventfd_t count = 0; watched[0].revents != 0) eventfd_read(wake_event_.get(), &count);
    if (watched[1].revents != 0) Admit(unix_listener_.get(), /*local=*/true);
    if (watched[2].revents != 0) Admit(watched[2].fd, /*local=*/false);
    if (Now() < next_tick) continue;
    tick();
    next_tick = After(1s);
  }
}

void Server::RequestStop() {
  stopping_ = true;
  eventfd_write(wake_event_.get(), 1);
}

void Server::HangUp() {
  unlink(client::SocketPath(settings_.home).c_str());
  unix_listener_.Reset();
  const std::lock_guard lock(mutex_);
  tcp_listener_.Reset();
  for (const auto& group : connections_) {
    for (const ConnectionPtr& connection : group) connection->Shutdown();
  }
}

bool Server::Drain(Deadline deadline) {
  std::unique_lock lock(mutex_);
  return closed_.wait_until(lock, deadline,
                            [&] { return connections_[0].empty() && connections_[1].empty(); });
}

void Server::Admit(int listener, bool local) {
  auto socket = http::Accept(listener);
  if (!socket) return std::this_thread::sleep_for(10ms);  // Perhaps out of descriptors.
  if (local && !IsOwner(socket->get())) return;
  const Peer peer{local, local ? "unix" : http::PeerAddress(socket->get()).host};
  const auto connection = std::make_shared<http::Connection>(std::move(*socket));
  if (local) last_call_ = Now();

  std::set<ConnectionPtr>& group = connections_[local ? 1 : 0];
  const std::lock_guard lock(mutex_);
  if (group.size() >= kMaxConnections) {
    return TurnAway(*connection, 503, "busy", Cat(kMaxConnections, " connections are open"));
  }
  try {
    std::thread([this, connection, peer, &group] {
      Converse(connection, peer);
      const std::lock_guard closing(mutex_);
      group.erase(connection);
      closed_.notify_all();
    }).detach();
    group.insert(connection);
  } catch (const std::system_error&) {
    TurnAway(*connection, 503, "busy", "the server cannot start another thread");
  }
}

void Server::Converse(const ConnectionPtr& connection, const Peer& peer) {
  Deadline deadline = After(peer.local ? kIdleConnection : kFirstRequest);
  if (tls_ && !peer.local && !connection->AcceptTls(tls_, deadline)) return;
  for (;; deadline = After(kIdleConnection)) {
    http::Reader reader(*connection, http::Reader::Side::kRequest);
    auto head = reader.ReadHead(deadline);
    if (!head && head.error().fault != Fault::kBadInput) return;
    if (!head) {
      TurnAway(*connection, 400, "bad_input", head.error().message);
      break;
    }
    Call call(connection, reader, std::move(*head));
    if (!Answer(call, peer)) break;
  }
  connection->Linger();
}

bool Server::Answer(Call& call, const Peer& peer) {
  ++active_calls_;
  const Deadline start = Now();
  const int64_t began = WallMillis();
  std::string allowed;
  const Router::Entry* entry = router_.Match(call, allowed);
  static const Route unknown{.method = "GET", .path = "(none)", .role = Role::kRead};
  const Route& route = entry != nullptr ? Router::RouteOf(*entry) : unknown;

  Status outcome;
  const Gate::Decision decision = gate_.Decide(call, peer, route.role);
  call.SetCaller(decision.caller);
  if (decision.status != 0) {
    if (decision.status == 401) call.SetHeader("WWW-Authenticate", "Bearer");
    outcome = call.Refuse(decision.status, decision.code, decision.message);
  } else if (entry != nullptr) {
    outcome = router_.Run(*entry, call);
  } else if (allowed.empty()) {
    outcome = Fail(Fault::kNotFound, "no such route; /openapi.json lists them");
  } else {
    call.SetHeader("Allow", allowed);
    outcome = call.Refuse(405, "bad_input", "this path takes " + allowed);
  }
  const bool reusable = call.Finish(outcome);
  last_call_ = Now();
  --active_calls_;

  if (!outcome && outcome.error().fault == Fault::kLab && !call.Abandoned()) {
    Log(route.method, " ", call.path(), ": ", outcome.error().message);
  }
  metrics_.Record(route.method, route.path, call.status(), MillisSince(start) / 1000);
  if (IsAudited(route, call.status()))
    audit_.Append(AuditEntry(call, peer, decision.caller.name, began));
  return reusable;
}

}  // namespace blastcell::api

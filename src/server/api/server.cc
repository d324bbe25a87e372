#include "server/api/server.h"

#include <poll.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include <thread>

#include "base/text.h"
#include "server/api/call_audit.h"
#include "server/client/private_server.h"
#include "server/http/peer_account.h"

namespace blastcell::api {
namespace {

bool IsOwner(int socket) {
  const std::optional<uid_t> account = http::PeerAccount(socket);
  return account == geteuid() || account == 0U;
}

Call::Early EarlyFormOf(const Route& route) {
  if (route.method == "GET") return Call::Early::kNever;
  if (route.media == kEventStream) return Call::Early::kEvents;
  return route.media.empty() ? Call::Early::kJson : Call::Early::kNever;
}

void TurnAway(http::Connection& connection, int status, std::string_view code,
              const std::string& message) {
  const std::string body = codec::Encode(Refusal{message, std::string(code)}) + "\n";
  const http::Fields headers{{"Content-Type", "application/json"},
                             {"Content-Length", Cat(body.size())},
                             {"Connection", "close"}};
  (void)connection.Write(http::FormatHead(http::StatusLine(status), headers) + body, After(1s));
}

}  // namespace

Server::Server(ServerSettings settings, store::Store& store)
    : settings_(std::move(settings)),
      keys_(store),
      gate_(router_, keys_, settings_.calls_per_second, settings_.host_names),
      audit_(settings_.home),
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
  if (url_.empty()) {
    const Path remembered = settings_.home / "console.address";
    const auto last = ReadFile(remembered).and_then([](const std::string& text) {
      return http::ParseAddress(text);
    });
    if (!last || !ListenTcp({"127.0.0.1", last->port})) {
      TRY(ListenTcp({"127.0.0.1", 0}));
      // A full disk should not keep the console shut.
      (void)ReplaceFile(remembered, http::FormatAddress(http::LocalAddress(tcp_listener_.get())));
    }
  }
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
  remote_.ShutDownAll();
  local_.ShutDownAll();
}

bool Server::Drain(Deadline deadline) {
  return remote_.AwaitEmpty(deadline) && local_.AwaitEmpty(deadline);
}

void Server::Admit(int listener, bool local) {
  auto socket = http::Accept(listener);
  if (!socket) return std::this_thread::sleep_for(10ms);  // Perhaps out of descriptors.
  if (local && !IsOwner(socket->get())) return;
  const Peer peer{local, local ? "unix" : http::PeerAddress(socket->get()).host};
  const auto connection = std::make_shared<http::Connection>(std::move(*socket));
  if (local) last_call_ = Now();

  Connections& group = ConnectionsOf(peer);
  if (!group.Add(connection, peer.address)) {
    return TurnAway(*connection, 503, "busy", Cat(kMaxConnections, " calls are open"));
  }
  try {
    std::thread([this, connection, peer, &group] {
      Converse(connection, peer);
      group.Remove(connection);
    }).detach();
  } catch (const std::system_error&) {
    group.Remove(connection);
    TurnAway(*connection, 503, "busy", "the server cannot start another thread");
  }
}

void Server::Converse(const Connections::Pointer& connection, const Peer& peer) {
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
    Call call(connection, reader, std::move(*head), peer);
    if (!Answer(call, connection)) break;
  }
  connection->Linger();
}

bool Server::Answer(Call& call, const Connections::Pointer& connection) {
  ++active_calls_;
  const Deadline start = Now();
  const int64_t began = WallMillis();
  std::string allowed;
  const Router::Entry* entry = router_.Match(call, allowed);
  static const Route unknown{.method = "GET", .path = "(none)", .role = Role::kRead};
  const Route& route = entry != nullptr ? Router::RouteOf(*entry) : unknown;

  Status outcome;
  bool audited = false;
  Gate::Decision decision = gate_.Decide(call, route);
  call.SetCaller(decision.caller);
  if (decision.status == 0 && !open_calls_.Add(call)) {
    decision = {decision.caller, 429, "busy", "this key has too many calls open"};
  }
  Connections& group = ConnectionsOf(call.peer());
  group.Protect(connection, decision.status == 0 && !call.caller().name.empty());
  if (decision.status != 0) {
    if (decision.status == 401) call.SetHeader("WWW-Authenticate", "Bearer");
    outcome = call.Refuse(decision.status, decision.code, decision.message);
  } else if (entry != nullptr) {
    audited = AuditBeginning(audit_, call, route);
    call.AllowEarlyReply(EarlyFormOf(route), route.status);
    outcome = router_.Run(*entry, call);
  } else if (allowed.empty()) {
    outcome = Fail(Fault::kNotFound, "no such route; /openapi.json lists them");
  } else {
    call.SetHeader("Allow", allowed);
    outcome = call.Refuse(405, "bad_input", "this path takes " + allowed);
  }
  const bool reusable = call.Finish(outcome);
  open_calls_.Remove(call);
  group.Protect(connection, false);
  last_call_ = Now();
  --active_calls_;

  if (!outcome && outcome.error().fault == Fault::kLab && !call.Abandoned()) {
    Log(route.method, " ", call.path(), ": ", outcome.error().message);
  }
  metrics_.Record(route.method, route.path, call.status(), MillisSince(start) / 1000);
  AuditEnd(audit_, call, route, began, audited);
  return reusable;
}

}  // namespace blastcell::api

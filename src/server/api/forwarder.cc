#include "server/api/forwarder.h"

#include <poll.h>
#include <sys/socket.h>

#include <future>
#include <list>

#include "engine/sandbox/guest.h"
#include "server/api/browser_check.h"
#include "server/http/message.h"
#include "server/http/peer_account.h"

namespace blastcell::api {
namespace {

constexpr auto kTurn = 200ms;   // How soon a stop is noticed.
constexpr auto kStalled = 60s;  // A side that takes nothing for so long loses its connection.

void Refuse(int client, const std::string& why) {
  const std::string body = Cat("blastcell: ", why, "\n");
  const http::Fields headers{{"Content-Type", "text/plain"},
                             {"Content-Length", Cat(body.size())},
                             {"Connection", "close"}};
  (void)WriteAll(client, http::FormatHead(http::StatusLine(403), headers) + body, After(1s));
  shutdown(client, SHUT_RDWR);
}

void CopyToGuest(const std::stop_token& stop, int client, BrowserCheck check,
                 sandbox::Stream& stream) {
  char chunk[65536];
  for (size_t count = 1; count > 0;) {
    count = ReadSome(client, chunk).value_or(0);
    const auto passed = check.Feed({chunk, count});
    if (!passed) Refuse(client, passed.error().message);
    if (!passed || stop.stop_requested() || !stream.Write(*passed, After(kStalled))) break;
  }
  (void)stream.CloseWrite();
}

void Splice(const std::stop_token& stop, const sandbox::SandboxPtr& box, uint16_t port, Fd client,
            const BrowserCheck& check) {
  auto stream = ConnectPort(*box, port);
  if (!stream) return;
  const std::jthread inbound([&] { CopyToGuest(stop, client.get(), check, *stream); });
  const std::stop_callback on_stop(stop, [&] { shutdown(client.get(), SHUT_RDWR); });
  while (!stop.stop_requested()) {
    const auto event = stream->Read(After(kTurn));
    if (!event && event.error().fault == Fault::kTimeout) continue;
    if (!event || event->kind == sandbox::Stream::Event::Kind::kEnd) break;
    if (!WriteAll(client.get(), event->bytes, After(kStalled))) break;
  }
  shutdown(client.get(), SHUT_RDWR);
}

}  // namespace

Forwarder::Forwarder(const sandbox::SandboxPtr& box, uint16_t guest_port, Fd listener,
                     std::function<bool()> wanted)
    : address_(http::LocalAddress(listener.get())),
      wanted_(std::move(wanted)),
      thread_([this, weak = std::weak_ptr(box), guest_port,
               socket = std::move(listener)](const std::stop_token& stop) mutable {
        AcceptAll(stop, weak, guest_port, std::move(socket));
      }) {}

void Forwarder::Allow(Access access) {
  const std::lock_guard lock(mutex_);
  access_ = std::move(access);
}

Forwarder::Access Forwarder::access() {
  const std::lock_guard lock(mutex_);
  return access_;
}

void Forwarder::AcceptAll(const std::stop_token& stop, const std::weak_ptr<sandbox::Sandbox>& box,
                          uint16_t guest_port, Fd listener) {
  std::list<std::future<void>> connections;
  std::stop_source ending;
  while (!stop.stop_requested()) {
    const bool called = Await(listener.get(), POLLIN, After(kTurn)).has_value();
    const sandbox::SandboxPtr alive = box.lock();
    if (!alive || alive->Describe().state == sandbox::State::kDeleted || !wanted_()) break;
    connections.remove_if(
        [](const auto& one) { return one.wait_for(0s) == std::future_status::ready; });
    if (!called) continue;
    auto client = http::Accept(listener.get());
    if (!client || connections.size() >= kMaxConnections) continue;
    const Access allowed = access();
    const std::optional<uid_t> account = http::PeerAccount(client->get());
    if (!account || !allowed.accounts.contains(*account)) continue;
    try {
      connections.push_back(std::async(std::launch::async, Splice, ending.get_token(), alive,
                                       guest_port, std::move(*client),
                                       BrowserCheck(allowed.host_names)));
    } catch (const std::system_error&) {
      Log("cannot start a thread for a forwarded connection");
    }
  }
  listener.Reset();
  ending.request_stop();
  over_ = true;
}

}  // namespace blastcell::api

#include "api/forwarder.h"

#include <poll.h>
#include <sys/socket.h>

#include <future>
#include <list>

#include "sandbox/guest.h"

namespace blastcell::api {
namespace {

constexpr auto kTurn = 200ms;   // How soon a stop is noticed.
constexpr auto kStalled = 60s;  // A side that takes nothing for so long loses its connection.

void Splice(const std::stop_token& stop, const sandbox::SandboxPtr& box, uint16_t port, Fd client) {
  auto stream = ConnectPort(*box, port);
  if (!stream) return;
  const std::jthread inbound([&] {
    char chunk[65536];
    while (const size_t count = ReadSome(client.get(), chunk).value_or(0)) {
      if (!stream->Write({chunk, count}, After(kStalled))) break;
    }
    (void)stream->CloseWrite();
  });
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

Forwarder::Forwarder(const sandbox::SandboxPtr& box, uint16_t guest_port, Fd listener)
    : address_(http::LocalAddress(listener.get())),
      thread_([this, weak = std::weak_ptr(box), guest_port,
               socket = std::move(listener)](const std::stop_token& stop) mutable {
        AcceptAll(stop, weak, guest_port, std::move(socket));
        over_ = true;
      }) {}

void Forwarder::AcceptAll(const std::stop_token& stop, const std::weak_ptr<sandbox::Sandbox>& box,
                          uint16_t guest_port, Fd listener) {
  std::list<std::future<void>> connections;
  while (!stop.stop_requested()) {
    const bool called = Await(listener.get(), POLLIN, After(kTurn)).has_value();
    const sandbox::SandboxPtr alive = box.lock();
    if (!alive || alive->Describe().state == sandbox::State::kDeleted) break;
    connections.remove_if(
        [](const auto& one) { return one.wait_for(0s) == std::future_status::ready; });
    if (!called) continue;
    auto client = http::Accept(listener.get());
    if (!client || connections.size() >= kMaxConnections) continue;
    connections.push_back(
        std::async(std::launch::async, Splice, stop, alive, guest_port, std::move(*client)));
  }
  listener.Reset();
}

}  // namespace blastcell::api

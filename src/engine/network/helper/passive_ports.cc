#include "engine/network/helper/passive_ports.h"

namespace blastcell::network::helper {

PassivePorts::Reservation::Reservation(PassivePorts& ports, const Address& address)
    : ports_(ports), endpoint_{address} {
  const std::lock_guard lock(ports_.mutex_);
  do {
    endpoint_.port = 50000 + ports_.count_++ % 10000;
  } while (!ports_.reserved_.emplace(endpoint_, nullptr).second);
}

PassivePorts::Reservation::~Reservation() {
  const std::lock_guard lock(ports_.mutex_);
  ports_.reserved_.erase(endpoint_);
  ports_.changed_.notify_all();
}

Conversation* PassivePorts::Reservation::Await() {
  std::unique_lock lock(ports_.mutex_);
  ports_.changed_.wait_for(lock, ports_.patience_,
                           [&] { return ports_.reserved_[endpoint_] != nullptr; });
  return ports_.reserved_[endpoint_];
}

bool PassivePorts::Serve(Conversation& conversation, SocketTransport& socket) {
  std::unique_lock lock(mutex_);
  const auto held_by = [&](const Conversation* who) {
    const auto reservation = reserved_.find(conversation.target);
    return reservation != reserved_.end() && reservation->second == who;
  };
  if (!held_by(nullptr)) return false;
  conversation.receipt.Add({FieldOf<&model::Connection::service>("ftp")});
  socket.DoneReading();  // The control connection's thread reads it.
  reserved_[conversation.target] = &conversation;
  changed_.notify_all();
  changed_.wait(lock, [&] { return !held_by(&conversation); });
  return true;
}

}  // namespace blastcell::network::helper

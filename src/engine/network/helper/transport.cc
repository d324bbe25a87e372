#include "engine/network/helper/transport.h"

#include <poll.h>
#include <sys/socket.h>

namespace blastcell::network::helper {

SocketTransport::SocketTransport(Fd socket) : socket_(std::move(socket)) {}

bool SocketTransport::Wait(int timeout_ms, int other) {
  pollfd fds[] = {{fd(), POLLIN, 0}, {other, POLLIN, 0}};
  waiting_ = true;
  poll(fds, 2, timeout_ms);
  waiting_ = false;
  return fds[0].revents != 0;
}

size_t SocketTransport::Read(std::span<char> into) {
  for (;;) {
    const ssize_t count = recv(fd(), into.data(), into.size(), MSG_DONTWAIT);
    if (count >= 0) return count;
    if (errno != EAGAIN && errno != EINTR) return 0;
    Wait(-1);
  }
}

// This does not count as being settled: the reader has yet to act on what it holds.
bool SocketTransport::Readable(Millis within) {
  return Await(fd(), POLLIN, After(within)).has_value();
}

bool SocketTransport::SpeaksBefore(const SocketTransport& other) { return Wait(-1, other.fd()); }
void SocketTransport::EndWriting() { shutdown(fd(), SHUT_WR); }

void SocketTransport::ResetOnClose() {
  const linger at_once{1, 0};
  setsockopt(fd(), SOL_SOCKET, SO_LINGER, &at_once, sizeof at_once);
}

// In this order: the reader stops waiting before it takes the bytes.
bool SocketTransport::Settled() const {
  return done_reading_ || (!Await(fd(), POLLIN, Now()) && waiting_);
}

}  // namespace blastcell::network::helper

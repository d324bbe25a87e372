#include "guest/agent/port.h"

#include <fcntl.h>
#include <sys/socket.h>
#include <unistd.h>

// After sys/socket.h, which it needs.
#include <linux/vm_sockets.h>

#include <cstring>

#include "base/files.h"

namespace blastcell::guest {
namespace {

// The port appears a moment after its driver has found the device.
Expected<Fd> OpenSerialPort() {
  for (const Deadline limit = After(30s); Now() < limit; usleep(2000)) {
    for (int device = 0; device < 8; ++device) {
      const std::string path = Cat("/dev/vport", device, "p1");
      if (auto port = OpenFile(path, O_RDWR | O_NONBLOCK)) {
        unlink(path.c_str());
        return port;
      }
    }
  }
  return Fail(Fault::kLab, "no virtio-serial port appeared; does the kernel have virtio_console?");
}

bool HasVsockDevice() {
  std::error_code none;
  for (const auto& device : std::filesystem::directory_iterator("/sys/bus/virtio/devices", none)) {
    if (ReadFile(device.path() / "device").value_or("") == "0x0013\n") return true;
  }
  return false;
}

}  // namespace

Expected<Port> Port::Open() {
  Port port;
  if (!HasVsockDevice()) {
    port.connection_ = TRY(OpenSerialPort());
    return port;
  }
  port.listener_.Reset(socket(AF_VSOCK, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
  const sockaddr_vm address{
      .svm_family = AF_VSOCK, .svm_port = protocol::kVsockPort, .svm_cid = VMADDR_CID_ANY};
  if (bind(port.listener_.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) !=
          0 ||
      listen(port.listener_.get(), 4) != 0) {
    return FailErrno("cannot listen on vsock");
  }
  return port;
}

void Port::Declare(Interests& interests) const {
  interests.Add(listener_, POLLIN);
  interests.Add(connection_, outbox.empty() ? POLLIN : POLLIN | POLLOUT);
}

void Port::Receive(const Handler& handle) {
  if (connection_) ReadFrames(handle);
  if (listener_) Accept();
}

// The host dials several times after a snapshot (engine/vmm/firecracker/sockets.cc). Only a
// connection that arrives after the old one was reset is sure to last.
void Port::Accept() {
  sockaddr_vm peer{};
  socklen_t size = sizeof peer;
  Fd fresh(accept4(listener_.get(), reinterpret_cast<sockaddr*>(&peer), &size,
                   SOCK_CLOEXEC | SOCK_NONBLOCK));
  if (fresh && !connection_ && peer.svm_cid == VMADDR_CID_HOST && write(fresh.get(), "+", 1) == 1) {
    connection_ = std::move(fresh);
    inbox_.clear();
  }
}

void Port::ReadFrames(const Handler& handle) {
  // A serial port gives a page a read, so keep reading while they come full.
  static char buffer[protocol::kMaxChunk];
  ssize_t count = 4096;
  for (size_t total = 0; count >= 4096 && total < protocol::kWindow / 4; total += count) {
    count = read(connection_.get(), buffer, sizeof buffer);
    if (count <= 0) break;
    inbox_.append(buffer, count);
  }
  if (count == 0 || (count < 0 && errno != EAGAIN)) {
    if (listener_) {
      connection_.Reset();
    } else {
      usleep(1000);  // The host's end is not open yet.
    }
  }

  std::string_view rest = inbox_;
  for (protocol::FrameHeader header; rest.size() >= sizeof header;) {
    std::memcpy(&header, rest.data(), sizeof header);
    if (rest.size() - sizeof header < header.length()) break;
    handle(header.stream(), header.type(), rest.substr(sizeof header, header.length()));
    rest.remove_prefix(sizeof header + header.length());
  }
  inbox_.erase(0, inbox_.size() - rest.size());
}

void Port::Transmit() {
  size_t sent = 0;
  while (connection_ && sent < outbox.size()) {
    const ssize_t count = write(connection_.get(), outbox.data() + sent, outbox.size() - sent);
    if (count <= 0) break;
    sent += count;
  }
  outbox.erase(0, sent);
}

}  // namespace blastcell::guest

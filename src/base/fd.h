#pragma once
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/clock.h"
#include "base/expected.h"

namespace blastcell {

// Owns one file descriptor. Every descriptor in this project is opened close-on-exec.
class Fd {
 public:
  Fd() = default;
  explicit Fd(int fd) : fd_(fd) {}
  Fd(Fd&& other) noexcept : fd_(other.Release()) {}
  Fd& operator=(Fd&& other) noexcept {
    Reset(other.Release());
    return *this;
  }
  ~Fd() { Reset(); }

  [[nodiscard]] int get() const { return fd_; }
  explicit operator bool() const { return fd_ >= 0; }
  int Release() { return std::exchange(fd_, -1); }
  void Reset(int fd = -1);

 private:
  int fd_ = -1;
};

Expected<std::pair<Fd, Fd>> SocketPair(int type);  // SOCK_STREAM or SOCK_SEQPACKET.
Expected<std::pair<Fd, Fd>> Pipe();                // Read end, write end.
Expected<Fd> Duplicate(int fd);
Expected<Fd> MemoryFile(std::string_view content);  // Positioned at its start.
void SetNonBlocking(int fd);

// Waits for poll events or a hang-up; kTimeout at the deadline.
Status Await(int fd, short events, Deadline deadline);

// These retry on EINTR and work on blocking and non-blocking descriptors. A write to a blocking
// pipe can outlast its deadline; sockets never do, and never raise SIGPIPE.
Expected<size_t> ReadSome(int fd, std::span<char> into, Deadline deadline = kNever);  // 0: end.
Status ReadExactly(int fd, std::span<char> into, Deadline deadline = kNever);
Expected<std::string> ReadToEnd(int fd, size_t limit, Deadline deadline = kNever);
Status WriteAll(int fd, std::string_view bytes, Deadline deadline = kNever);
Status ReadAt(int fd, std::span<char> into, uint64_t offset);  // A short file is an error.
Status WriteAt(int fd, std::string_view bytes, uint64_t offset);

// One message with descriptors attached, over a Unix socket. `bytes` is never empty, except in
// the packet that stands for the end of the stream.
struct Packet {
  std::string bytes;
  std::vector<Fd> fds;
};
inline constexpr size_t kMaxPacketFds = 64;
Status SendPacket(int socket, std::string_view bytes, std::span<const int> fds = {},
                  Deadline deadline = kNever);
Expected<Packet> ReceivePacket(int socket, size_t limit, Deadline deadline = kNever);

// The bytes of a plain struct, for reading and writing it whole.
template <typename T>
std::span<char> WritableBytes(T& value) {
  return {reinterpret_cast<char*>(&value), sizeof value};
}
template <typename T>
std::string_view BytesOf(const T& value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

}  // namespace blastcell

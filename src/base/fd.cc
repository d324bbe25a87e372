#include "base/fd.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>

namespace blastcell {
namespace {

bool ShouldRetry() { return errno == EINTR || errno == EAGAIN; }

struct alignas(cmsghdr) ControlBuffer {
  char bytes[CMSG_SPACE(sizeof(int) * kMaxPacketFds)] = {};
};

}  // namespace

void Fd::Reset(int fd) {
  if (fd_ >= 0) close(fd_);
  fd_ = fd;
}

Expected<std::pair<Fd, Fd>> SocketPair(int type) {
  int fds[2];
  if (socketpair(AF_UNIX, type | SOCK_CLOEXEC, 0, fds) != 0) return FailErrno("socketpair");
  return std::pair(Fd(fds[0]), Fd(fds[1]));
}

Expected<std::pair<Fd, Fd>> Pipe() {
  int fds[2];
  if (pipe2(fds, O_CLOEXEC) != 0) return FailErrno("pipe");
  return std::pair(Fd(fds[0]), Fd(fds[1]));
}

Expected<Fd> Duplicate(int fd) {
  Fd copy(fcntl(fd, F_DUPFD_CLOEXEC, 3));
  if (!copy) return FailErrno("dup");
  return copy;
}

Expected<Fd> MemoryFile(std::string_view content) {
  Fd file(memfd_create("blastcell", MFD_CLOEXEC));
  if (!file) return FailErrno("memfd_create");
  TRY(WriteAt(file.get(), content, 0));
  return file;
}

void SetNonBlocking(int fd) { fcntl(fd, F_SETFL, fcntl(fd, F_GETFL) | O_NONBLOCK); }

Status Await(int fd, short events, Deadline deadline) {
  for (;;) {
    int wait = -1;
    if (deadline != kNever) {
      wait = std::clamp<int64_t>(std::chrono::ceil<Millis>(deadline - Now()).count(), 0, 1 << 30);
    }
    pollfd entry{fd, events, 0};
    const int ready = poll(&entry, 1, wait);
    if (ready > 0) return {};
    if (ready < 0 && errno != EINTR) return FailErrno("poll");
    if (ready == 0 && Now() >= deadline) return Fail(Fault::kTimeout, "timed out");
  }
}

Expected<size_t> ReadSome(int fd, std::span<char> into, Deadline deadline) {
  for (bool wait = deadline != kNever;; wait = true) {
    if (wait) TRY(Await(fd, POLLIN, deadline));
    const ssize_t count = read(fd, into.data(), into.size());
    if (count >= 0) return count;
    if (!ShouldRetry()) return FailErrno("read");
  }
}

Status ReadExactly(int fd, std::span<char> into, Deadline deadline) {
  while (!into.empty()) {
    const size_t count = TRY(ReadSome(fd, into, deadline));
    if (count == 0) return Fail(Fault::kLab, "the stream ended early");
    into = into.subspan(count);
  }
  return {};
}

Expected<std::string> ReadToEnd(int fd, size_t limit, Deadline deadline) {
  std::string all;
  char chunk[32768];
  while (const size_t count = TRY(ReadSome(fd, chunk, deadline))) {
    if (count > limit - all.size()) {
      return Fail(Fault::kBadInput, "larger than the limit of ", limit, " bytes");
    }
    all.append(chunk, count);
  }
  return all;
}

Status WriteAll(int fd, std::string_view bytes, Deadline deadline) {
  while (!bytes.empty()) {
    ssize_t count = send(fd, bytes.data(), bytes.size(), MSG_NOSIGNAL | MSG_DONTWAIT);
    if (count < 0 && errno == ENOTSOCK) count = write(fd, bytes.data(), bytes.size());
    if (count >= 0) {
      bytes.remove_prefix(count);
    } else if (ShouldRetry()) {
      TRY(Await(fd, POLLOUT, deadline));
    } else {
      return FailErrno("write");
    }
  }
  return {};
}

Status ReadAt(int fd, std::span<char> into, uint64_t offset) {
  while (!into.empty()) {
    const ssize_t count = TEMP_FAILURE_RETRY(pread(fd, into.data(), into.size(), offset));
    if (count < 0) return FailErrno("read");
    if (count == 0) return Fail(Fault::kLab, "the file is shorter than it should be");
    into = into.subspan(count);
    offset += count;
  }
  return {};
}

Status WriteAt(int fd, std::string_view bytes, uint64_t offset) {
  while (!bytes.empty()) {
    const ssize_t count = TEMP_FAILURE_RETRY(pwrite(fd, bytes.data(), bytes.size(), offset));
    if (count < 0) return FailErrno("write");
    bytes.remove_prefix(count);
    offset += count;
  }
  return {};
}

Status SendPacket(int socket, std::string_view bytes, std::span<const int> fds, Deadline deadline) {
  if (fds.size() > kMaxPacketFds) return Fail(Fault::kLab, "too many descriptors in one packet");
  iovec part{const_cast<char*>(bytes.data()), bytes.size()};
  msghdr message{.msg_iov = &part, .msg_iovlen = 1};
  ControlBuffer control;
  if (!fds.empty()) {
    message.msg_control = control.bytes;
    message.msg_controllen = CMSG_SPACE(fds.size_bytes());
    cmsghdr* header = CMSG_FIRSTHDR(&message);
    header->cmsg_level = SOL_SOCKET;
    header->cmsg_type = SCM_RIGHTS;
    header->cmsg_len = CMSG_LEN(fds.size_bytes());
    std::memcpy(CMSG_DATA(header), fds.data(), fds.size_bytes());
  }
  for (;;) {
    const ssize_t count = sendmsg(socket, &message, MSG_NOSIGNAL | MSG_DONTWAIT);
    if (count >= 0) return WriteAll(socket, bytes.substr(count), deadline);
    if (!ShouldRetry()) return FailErrno("sendmsg");
    TRY(Await(socket, POLLOUT, deadline));
  }
}

Expected<Packet> ReceivePacket(int socket, size_t limit, Deadline deadline) {
  Packet packet;
  packet.bytes.resize(limit);
  iovec part{packet.bytes.data(), limit};
  ControlBuffer control;
  msghdr message{.msg_iov = &part,
                 .msg_iovlen = 1,
                 .msg_control = control.bytes,
                 .msg_controllen = sizeof control.bytes};
  ssize_t count = 0;
  while ((count = recvmsg(socket, &message, MSG_CMSG_CLOEXEC | MSG_DONTWAIT)) < 0) {
    if (!ShouldRetry()) return FailErrno("recvmsg");
    TRY(Await(socket, POLLIN, deadline));
  }
  for (cmsghdr* header = CMSG_FIRSTHDR(&message); header != nullptr;
       header = CMSG_NXTHDR(&message, header)) {
    if (header->cmsg_level != SOL_SOCKET || header->cmsg_type != SCM_RIGHTS) continue;
    for (size_t at = 0; CMSG_LEN(at) < header->cmsg_len; at += sizeof(int)) {
      int fd = -1;
      std::memcpy(&fd, CMSG_DATA(header) + at, sizeof fd);
      packet.fds.emplace_back(fd);
    }
  }
  if ((message.msg_flags & (MSG_TRUNC | MSG_CTRUNC)) != 0) {
    return Fail(Fault::kLab, "a packet was larger than its limit");
  }
  packet.bytes.resize(count);
  return packet;
}

}  // namespace blastcell

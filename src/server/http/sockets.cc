#include "server/http/sockets.h"

#include <arpa/inet.h>
#include <fcntl.h>
#include <netdb.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include <memory>

#include "base/text.h"

namespace blastcell::http {
namespace {

// sun_path holds 107 bytes, so the path is reached through a descriptor of its folder.
Expected<Fd> UnixSocket(const Path& path, int (*attach)(int, const sockaddr*, socklen_t)) {
  const Fd folder = TRY(OpenFile(path.parent_path(), O_PATH | O_DIRECTORY));
  sockaddr_un address{.sun_family = AF_UNIX};
  Cat("/proc/self/fd/", folder.get(), "/", path.filename())
      .copy(address.sun_path, sizeof address.sun_path - 1);
  Fd fd(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
  // A listener that accepts nothing would block `connect` for good once its queue is full.
  const timeval patience{.tv_sec = 30};
  setsockopt(fd.get(), SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience);
  if (!fd || attach(fd.get(), reinterpret_cast<sockaddr*>(&address), sizeof address) != 0) {
    if (errno == EAGAIN) return Fail(Fault::kTimeout, path, ": timed out");
    return FailErrno(path);
  }
  return fd;
}

using AddressList = std::unique_ptr<addrinfo, void (*)(addrinfo*)>;

Expected<AddressList> Resolve(const Address& address) {
  const addrinfo hints{.ai_flags = AI_NUMERICSERV, .ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  const int code = getaddrinfo(address.host.c_str(), Cat(address.port).c_str(), &hints, &found);
  if (code != 0) return Fail(Fault::kBadInput, address.host, ": ", gai_strerror(code));
  return AddressList(found, freeaddrinfo);
}

void Enable(int fd, int level, int option) {
  const int on = 1;
  setsockopt(fd, level, option, &on, sizeof on);
}

void TuneTcp(int fd) {
  Enable(fd, IPPROTO_TCP, TCP_NODELAY);
  Enable(fd, SOL_SOCKET, SO_KEEPALIVE);
  const int idle_seconds = 60;
  setsockopt(fd, IPPROTO_TCP, TCP_KEEPIDLE, &idle_seconds, sizeof idle_seconds);
}

Expected<Fd> DialOne(const addrinfo& entry, Deadline deadline) {
  Fd fd(socket(entry.ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
  if (!fd || (connect(fd.get(), entry.ai_addr, entry.ai_addrlen) != 0 && errno != EINPROGRESS)) {
    return FailErrno("connect");
  }
  TRY(Await(fd.get(), POLLOUT, deadline));
  int code = 0;
  socklen_t size = sizeof code;
  getsockopt(fd.get(), SOL_SOCKET, SO_ERROR, &code, &size);
  if (code != 0) return FailWithCode(code, "connect");
  TuneTcp(fd.get());
  return fd;
}

Address AddressOf(int fd, int (*get)(int, sockaddr*, socklen_t*)) {
  sockaddr_storage storage{};
  auto* address = reinterpret_cast<sockaddr*>(&storage);
  socklen_t size = sizeof storage;
  char host[NI_MAXHOST];
  char port[NI_MAXSERV];
  if (get(fd, address, &size) != 0 || getnameinfo(address, size, host, sizeof host, port,
                                                  sizeof port, NI_NUMERICHOST | NI_NUMERICSERV)) {
    return {};
  }
  return {host, static_cast<uint16_t>(ParseInteger(port).value_or(0))};
}

}  // namespace

Expected<Address> ParseAddress(std::string_view text, uint16_t default_port) {
  std::string_view host = Trim(text);
  std::optional<int64_t> port;
  if (default_port != 0) port = default_port;
  if (const size_t colon = host.rfind(':'); colon != host.npos && !host.ends_with(']')) {
    port = ParseInteger(host.substr(colon + 1));
    host = host.substr(0, colon);
  }
  const bool bracketed = host.starts_with('[') && host.ends_with(']');
  if (bracketed) host = host.substr(1, host.size() - 2);
  if (host.empty() || !port || *port < 0 || *port > 65535 ||
      (!bracketed && host.find(':') != host.npos)) {
    return Fail(Fault::kBadInput, "'", Printable(text), "' is not HOST:PORT");
  }
  return Address{Lower(host), static_cast<uint16_t>(*port)};
}

std::string FormatAddress(const Address& address) {
  const bool v6 = address.host.find(':') != std::string::npos;
  return Cat(v6 ? "[" : "", address.host, v6 ? "]:" : ":", address.port);
}

Expected<Fd> ListenUnix(const Path& path) {
  unlink(path.c_str());
  Fd fd = TRY(UnixSocket(path, bind));
  if (chmod(path.c_str(), 0600) != 0 || listen(fd.get(), SOMAXCONN) != 0) return FailErrno(path);
  SetNonBlocking(fd.get());
  return fd;
}

Expected<Fd> DialUnix(const Path& path) { return UnixSocket(path, connect); }

Expected<Fd> ListenTcp(const Address& address) {
  const AddressList list = TRY(Resolve(address));
  const addrinfo* chosen = list.get();
  for (const addrinfo* entry = chosen; entry != nullptr; entry = entry->ai_next) {
    if (entry->ai_family == AF_INET && chosen->ai_family != AF_INET) chosen = entry;
  }
  Fd fd(socket(chosen->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
  if (fd) Enable(fd.get(), SOL_SOCKET, SO_REUSEADDR);
  if (!fd || bind(fd.get(), chosen->ai_addr, chosen->ai_addrlen) != 0 ||
      listen(fd.get(), SOMAXCONN) != 0) {
    return FailErrno("cannot listen on ", FormatAddress(address));
  }
  return fd;
}

Expected<Fd> DialTcp(const Address& address, Deadline deadline) {
  const AddressList list = TRY(Resolve(address));
  for (const addrinfo* entry = list.get();; entry = entry->ai_next) {
    auto fd = DialOne(*entry, deadline);
    if (fd || entry->ai_next == nullptr) return fd;
  }
}

Expected<Fd> Accept(int listener) {
  Fd fd(accept4(listener, nullptr, nullptr, SOCK_CLOEXEC));
  if (!fd) return FailErrno("accept");
  TuneTcp(fd.get());  // A Unix socket ignores it.
  return fd;
}

Address LocalAddress(int socket) { return AddressOf(socket, getsockname); }

Address PeerAddress(int socket) { return AddressOf(socket, getpeername); }

bool IsLoopback(const std::string& host) {
  in_addr v4{};
  if (inet_pton(AF_INET, host.c_str(), &v4) == 1) return ntohl(v4.s_addr) >> 24 == 127;
  return host == "localhost" || host == "::1";
}

}  // namespace blastcell::http

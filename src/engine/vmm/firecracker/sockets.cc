#include "engine/vmm/firecracker/sockets.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/un.h>

#include <thread>

#include "base/json.h"
#include "base/text.h"
#include "protocol/frames.h"

namespace blastcell::vmm {
namespace {

constexpr Millis kPatience = 10min;  // A snapshot of a large guest is one call.
constexpr size_t kMaxReply = 64 << 10;
constexpr size_t kMaxPending = 32;

Failure Ended() { return Fail(Fault::kGuestLost, "Firecracker has ended"); }

Expected<Fd> ConnectInside(const jail::Jail& jail, const char* path) {
  // The jail's /tmp is a mount point in a read-only folder, so only the last part could be a link.
  const Fd inode = TRY(OpenFile(Cat("/proc/", jail.pid(), "/root", path), O_PATH | O_NOFOLLOW));
  sockaddr_un address{AF_UNIX};
  Cat("/proc/self/fd/", inode.get()).copy(address.sun_path, sizeof address.sun_path - 1);
  Fd connection(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
  if (connect(connection.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0) {
    return FailErrno("cannot connect to Firecracker");
  }
  return connection;
}

struct PendingConnection {
  Fd socket;
  std::string heard;  // "OK <port>\n" from Firecracker, and then "+" from the agent.
};

}  // namespace

Expected<FirecrackerApi> FirecrackerApi::Connect(const jail::Jail& jail) {
  for (const Deadline limit = After(60s);; std::this_thread::sleep_for(250us)) {
    auto socket = ConnectInside(jail, kApiSocket);
    if (socket) {
      FirecrackerApi api;
      api.socket_ = std::move(*socket);
      return api;
    }
    if (jail.Wait(Now())) return Ended();
    if (Now() > limit) return Failure(socket.error());
  }
}

Status FirecrackerApi::Call(std::string_view method, std::string_view path, std::string_view body) {
  const Deadline deadline = After(kPatience);
  const std::string request =
      Cat(method, " ", path, " HTTP/1.1\r\nContent-Type: application/json\r\n",
          "Content-Length: ", body.size(), "\r\n\r\n", body);
  if (!WriteAll(socket_.get(), request, deadline)) return Ended();
  std::string reply;
  for (char chunk[2048]; reply.size() < kMaxReply;) {
    const size_t count = ReadSome(socket_.get(), chunk, deadline).value_or(0);
    if (count == 0) return Ended();
    reply.append(chunk, count);
    const size_t end = reply.find("\r\n\r\n");
    if (end == std::string::npos) continue;
    if (reply.starts_with("HTTP/1.1 204")) return {};
    if (const auto fault = ParseJson(reply.substr(end))) {
      const std::string message = Printable(Text(*fault, "fault_message").substr(0, 500));
      // Firecracker has no error codes, but Rust shows an errno in one of these two ways.
      const bool full = message.find(Cat("(os error ", ENOSPC, ")")) != std::string::npos ||
                        message.find(Cat("code: ", ENOSPC, ",")) != std::string::npos;
      return Fail(full ? Fault::kNoSpace : Fault::kLab, "Firecracker refused ", path, ": ",
                  message);
    }
  }
  return Fail(Fault::kLab, "Firecracker's answer to ", path, " makes no sense");
}

// After a snapshot the guest resets every vsock connection, at a moment that we cannot see, and a
// connection made just before that dies without a sign. So several are tried, and the agent greets
// the first that it gets after the reset.
Expected<Fd> DialAgent(const jail::Jail& jail, Deadline deadline) {
  std::vector<PendingConnection> pending;
  Deadline next = Now();
  for (Millis gap = 1ms; Now() < deadline;) {
    if (jail.Wait(Now())) return Ended();
    if (Now() >= next) {
      auto socket = ConnectInside(jail, kVsockSocket);
      if (socket &&
          WriteAll(socket->get(), Cat("CONNECT ", protocol::kVsockPort, "\n"), deadline)) {
        pending.push_back({std::move(*socket)});
      }
      if (pending.size() > kMaxPending) pending.erase(pending.begin());
      next = After(gap);
      gap = std::min<Millis>(gap + gap / 2 + 1ms, 250ms);
    }
    std::vector<pollfd> fds;
    fds.reserve(pending.size());
    for (const PendingConnection& one : pending) fds.push_back({one.socket.get(), POLLIN, 0});
    poll(fds.data(), fds.size(), static_cast<int>(std::max<int64_t>((next - Now()) / 1ms + 1, 0)));
    for (size_t n = 0; n < fds.size(); ++n) {
      if (fds[n].revents == 0) continue;
      char chunk[32];
      const size_t count = ReadSome(fds[n].fd, chunk, Now()).value_or(0);
      pending[n].heard.append(chunk, count);
      if (pending[n].heard.ends_with("\n+")) return std::move(pending[n].socket);
      if (count == 0 || pending[n].heard.size() > sizeof chunk) pending[n].socket.Reset();
    }
    std::erase_if(pending, [](const PendingConnection& one) { return !one.socket; });
  }
  return Fail(Fault::kTimeout, "the guest's agent did not answer in time");
}

}  // namespace blastcell::vmm

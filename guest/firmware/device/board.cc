#include "guest/firmware/device/board.h"

#include <fcntl.h>
#include <linux/seccomp.h>
#include <poll.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/socket.h>

#include <algorithm>

namespace blastcell::device {
namespace {

class Board {
 public:
  explicit Board(const Plan& plan) : flash_(plan), hardware_(plan) {}

  void Answer(int listener) {
    seccomp_notif call{};
    if (ioctl(listener, SECCOMP_IOCTL_NOTIF_RECV, &call) != 0) return;
    Request request = {static_cast<pid_t>(call.pid)};
    std::ranges::copy(call.data.args, request.arguments.begin());
    const std::string name = calls_.NameOf(call.data.nr);
    if (name == "openat") std::shift_left(request.arguments.begin(), request.arguments.end(), 1);
    const Reply reply = Decide(name, request);
    seccomp_notif_resp response = {.id = call.id};
    if (const Fd* file = std::get_if<Fd>(&reply)) {
      seccomp_notif_addfd addition = {
          .id = call.id,
          .flags = SECCOMP_ADDFD_FLAG_SEND,
          .srcfd = static_cast<uint32_t>(file->get()),
          .newfd_flags = static_cast<uint32_t>(request.arguments[1] & O_CLOEXEC)};
      if (ioctl(listener, SECCOMP_IOCTL_NOTIF_ADDFD, &addition) >= 0) return;
      response.error = -errno;
    } else if (const int* result = std::get_if<int>(&reply)) {
      response.error = *result;
    } else {
      response.flags = SECCOMP_USER_NOTIF_FLAG_CONTINUE;
    }
    ioctl(listener, SECCOMP_IOCTL_NOTIF_SEND, &response);
  }

 private:
  Reply Decide(const std::string& name, const Request& request) {
    if (name == "mount") return flash_.Mount(request).value_or(PassOn());
    if (name == "ioctl") {
      const std::string file =
          FileOfDescriptor(request.pid, static_cast<int>(request.arguments[0]));
      if (auto reply = flash_.Control(request, file)) return std::move(*reply);
      return hardware_.Control(request, file);
    }
    const std::string path = ReadText(request.pid, request.arguments[0]);
    if (!path.starts_with("/dev/") && !path.starts_with("/proc/")) return PassOn();
    const auto flags = static_cast<int>(request.arguments[1]);
    if (auto reply = flash_.Open(path, flags)) return std::move(*reply);
    return hardware_.Open(request.pid, path, flags);
  }

  Calls calls_ = Calls::Load();
  Flash flash_;
  Hardware hardware_;
};

}  // namespace

Reply OpenModel(const Path& file, int flags) {
  Fd opened(open(file.c_str(), (flags & O_ACCMODE) | O_CLOEXEC));
  if (!opened) return -errno;
  return opened;
}

Status ServeBoard(const Plan& plan, const Fd& ready) {
  // Its interfaces, and its part of /proc/sys, are to be the device's.
  TRY(EnterNamespace(InitFolder(), "net"));
  const Fd server = TRY(ListenForPrograms());
  Board board(plan);
  // Each caller waits for us, so we go first.
  const sched_param priority{1};
  sched_setscheduler(0, SCHED_FIFO | SCHED_RESET_ON_FORK, &priority);
  TRY(WriteAll(ready.get(), "1"));
  // The server, then each line on which a listener is yet to arrive, and each listener.
  std::vector<pollfd> waits = {{server.get(), POLLIN, 0}};
  std::map<int, Fd> lines;
  std::map<int, Fd> listeners;
  const auto add = [&](std::map<int, Fd>& owners, Fd fd) {
    waits.push_back({fd.get(), POLLIN, 0});
    owners[fd.get()] = std::move(fd);
  };
  while (poll(waits.data(), waits.size(), -1) > 0 || errno == EINTR) {
    const auto due =
        std::ranges::find_if(waits, [](const pollfd& one) { return one.revents != 0; });
    if (due == waits.end()) continue;
    const pollfd wait = *due;
    if (wait.fd == server.get()) {
      add(lines, Fd(accept4(server.get(), nullptr, nullptr, SOCK_CLOEXEC)));
    } else if (listeners.contains(wait.fd) && (wait.revents & POLLIN) != 0) {
      board.Answer(wait.fd);
    } else {
      waits.erase(due);
      listeners.erase(wait.fd);
      const auto line = lines.extract(wait.fd);
      auto packet = line ? ReceivePacket(wait.fd, 16) : Packet();
      if (packet && !packet->fds.empty()) add(listeners, std::move(packet->fds[0]));
    }
  }
  return FailErrno("the board cannot wait");
}

}  // namespace blastcell::device

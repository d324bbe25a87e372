#include <arpa/inet.h>
#include <fcntl.h>
#include <unistd.h>

#include <csignal>

#include "guest/firmware/device/commands.h"

namespace blastcell::device {
namespace {

// One process for each direction.
void Relay(const Fd& client, const Step& step) {
  const auto server = Connect(step, After(30s));
  if (!server) return;
  const bool upward = fork() == 0;
  const int to = upward ? server->get() : client.get();
  (void)Pump(SourceFrom(upward ? client.get() : server->get()), SinkTo(to));
  shutdown(to, SHUT_WR);
}

}  // namespace

Status Forward(const Step& step) {
  const Fd listener(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
  const sockaddr_in local = {AF_INET, htons(step.port), {htonl(INADDR_LOOPBACK)}};
  if (bind(listener.get(), reinterpret_cast<const sockaddr*>(&local), sizeof local) != 0 ||
      listen(listener.get(), 16) != 0) {
    return FailErrno("cannot listen on port ", step.port);
  }
  if (fork() != 0) return {};
  for (const int standard : {0, 1, 2}) close(standard);
  std::signal(SIGCHLD, SIG_IGN);
  for (;;) {
    const Fd client(accept4(listener.get(), nullptr, nullptr, SOCK_CLOEXEC));
    if (client && fork() == 0) {
      Relay(client, step);
      _exit(0);
    }
  }
}

}  // namespace blastcell::device

#include "jobs/detonate/judge/starvation.h"

#include <sys/wait.h>

#include <algorithm>
#include <csignal>
#include <set>

#include "base/text.h"

namespace blastcell::detonate {
namespace {

using Endpoint = std::pair<std::string, int64_t>;

// What one process did on the network.
struct NetworkUse {
  bool looked_up = false;
  bool connected = false;     // To anything but a resolver.
  bool sent_nothing = false;  // Over a connection that the lab had accepted.
  bool left_tls = false;      // Before its first request, and without refusing the certificate.
  bool went_outside = false;  // To an allowed host or a linked guest, whose time is real.
};

std::map<int, NetworkUse> NetworkUseByProcess(const behaviour::Activity& activity,
                                              const model::Traffic& network) {
  std::set<uint64_t> left;  // Source ports.
  for (const model::TlsFailure& failure : network.tls_failures) {
    if (!failure.refused) left.insert(failure.source_port);
  }
  std::map<Endpoint, NetworkUse> by_endpoint;
  for (const model::Connection& connection : network.connections) {
    if (connection.protocol != model::Transport::kTcp ||
        connection.outcome == model::ConnectionOutcome::kDenied) {
      continue;
    }
    NetworkUse& traffic = by_endpoint[{connection.address, connection.port}];
    traffic.sent_nothing |=
        connection.service.empty() && !connection.tls && connection.data_preview.empty();
    traffic.left_tls |= left.contains(connection.source_port);
    traffic.went_outside |= connection.outcome == model::ConnectionOutcome::kAllowed;
  }
  const bool resolves = network.mode != "none";
  std::map<int, NetworkUse> by_process;
  for (const behaviour::SocketEvent& event : activity.sockets) {
    if (!event.LeavesGuest()) continue;
    NetworkUse& traffic = by_process[event.process];
    if (event.port == 53) {
      traffic.looked_up = resolves;
    } else if (event.protocol != model::SocketProtocol::kUdp ||
               event.action == model::SocketAction::kSend) {
      traffic.connected = true;
      const NetworkUse& there = by_endpoint[{event.address, event.port}];
      traffic.sent_nothing |= there.sent_nothing;
      traffic.left_tls |= there.left_tls;
      traffic.went_outside |= there.went_outside;
    }
  }
  return by_process;
}

// How a process that has ended seems to have run out of time; empty if it does not.
std::string SignOfTimeout(const behaviour::Process& process, int status,
                          const NetworkUse& traffic) {
  const int signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
  const int code = WIFEXITED(status) ? WEXITSTATUS(status) : 0;
  const bool on_network = traffic.looked_up || traffic.connected;
  const std::string_view name = behaviour::BaseName(process.exe);
  // Not the shells that only pass these on, and that lived for longer.
  if ((name == "timeout" && code == model::kTimedOut) ||
      (name == "curl" && code == model::kCurlTimedOut)) {
    return Cat("ended with status ", code);
  }
  // SIGTERM is also how a script stops a child that it no longer needs.
  if (signal == SIGALRM || signal == SIGKILL || (signal == SIGTERM && on_network))
    return "was killed";
  if (traffic.left_tls) return "left a TLS connection unused";
  if (status != 0 && traffic.sent_nothing) return "failed with a connection unused";
  if (status != 0 && traffic.looked_up && !traffic.connected) return "failed after a lookup";
  return "";
}

}  // namespace

std::string FindStarvation(const behaviour::Run& run, const behaviour::Activity& activity,
                           const model::Traffic& network) {
  std::map<int, NetworkUse> traffic = NetworkUseByProcess(activity, network);
  if (std::string cause = run.lag.Starvation(!traffic.empty()); !cause.empty()) return cause;
  // The lab itself kills what is left at the end, and such a run is in doubt anyway.
  if (run.ending == model::RunEnding::kTimedOut) return "";
  for (const behaviour::Process& process : activity.processes) {
    if (!process.wait_status || !process.end_ms) continue;
    const NetworkUse& own = traffic[process.id];
    const std::string sign = SignOfTimeout(process, *process.wait_status, own);
    const std::string name = Printable(behaviour::BaseName(process.exe));
    if (own.went_outside && process.skipped_ms > 0 &&
        (!sign.empty() || *process.wait_status != 0)) {
      return Cat(name, " failed after sleeps were skipped while it waited for a real peer");
    }
    if (sign.empty()) continue;
    const Millis life(std::clamp<int64_t>(*process.end_ms - process.start_ms - process.skipped_ms,
                                          0, run.lag.elapsed().count()));
    const Deadline exit_heard{Millis(process.exit_heard_ms)};
    const Millis lost = run.lag.Lost(exit_heard - life, exit_heard);
    if (model::CouldCauseTimeout(lost, life + Millis(process.skipped_ms))) {
      return Cat(name, ' ', sign, ", and had waited for the host during ", model::InSeconds(lost),
                 " of its ", model::InSeconds(life));
    }
  }
  return "";
}

}  // namespace blastcell::detonate

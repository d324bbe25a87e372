#include "jobs/detonate/starvation.h"

#include <sys/wait.h>

#include <algorithm>
#include <csignal>
#include <set>

#include "base/json.h"
#include "base/text.h"

namespace blastcell::detonate {
namespace {

using Endpoint = std::pair<std::string, int64_t>;

// What one process did on the network.
struct Traffic {
  bool looked_up = false;
  bool connected = false;     // To anything but a resolver.
  bool sent_nothing = false;  // Over a connection that the lab had accepted.
  bool left_tls = false;      // Before its first request, and without refusing the certificate.
  bool went_outside = false;  // To an allowed host or a linked guest, whose time is real.
};

std::map<int, Traffic> TrafficByProcess(const Activity& activity, const Json& network) {
  std::set<int64_t> left;  // Source ports.
  for (const Json& failure : Member(network, "tls_failures")) {
    // OpenSSL words a client's refusal as, for one, "tlsv1 alert unknown ca".
    if (Text(failure, "reason").find("alert") == std::string::npos) {
      left.insert(Integer(failure, "source_port"));
    }
  }
  std::map<Endpoint, Traffic> by_endpoint;
  for (const Json& connection : Member(network, "connections")) {
    if (Text(connection, "protocol") != "tcp" || Text(connection, "outcome") == "denied") continue;
    Traffic& traffic = by_endpoint[{Text(connection, "address"), Integer(connection, "port")}];
    const bool silent = Text(connection, "service").empty() && !Flag(connection, "tls") &&
                        Text(connection, "data_preview").empty();
    traffic.sent_nothing |= silent;
    traffic.left_tls |= left.contains(Integer(connection, "source_port"));
    traffic.went_outside |= Text(connection, "outcome") == "allowed";
  }
  const bool resolves = Text(network, "mode") != "none";
  std::map<int, Traffic> by_process;
  for (const SocketEvent& event : activity.sockets) {
    if (!event.LeavesGuest()) continue;
    Traffic& traffic = by_process[event.process];
    if (event.port == 53) {
      traffic.looked_up = resolves;
    } else if (event.protocol != "udp" || event.action == "send") {
      traffic.connected = true;
      const Traffic& there = by_endpoint[{event.address, event.port}];
      traffic.sent_nothing |= there.sent_nothing;
      traffic.left_tls |= there.left_tls;
      traffic.went_outside |= there.went_outside;
    }
  }
  return by_process;
}

// How a process that has ended seems to have run out of time; empty if it does not.
std::string SignOfTimeout(const Process& process, int status, const Traffic& traffic) {
  const int signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
  const int code = WIFEXITED(status) ? WEXITSTATUS(status) : 0;
  const bool on_network = traffic.looked_up || traffic.connected;
  const std::string_view name = BaseName(process.exe);
  // Not the shells that only pass these on, and that lived for longer.
  if ((name == "timeout" && code == model::kTimedOut) ||
      (name == "curl" && code == model::kCurlTimedOut)) {
    return Cat("ended with status ", code);
  }
  // SIGTERM is also how a script stops a helper that it no longer needs.
  if (signal == SIGALRM || signal == SIGKILL || (signal == SIGTERM && on_network))
    return "was killed";
  if (traffic.left_tls) return "left a TLS connection unused";
  if (status != 0 && traffic.sent_nothing) return "failed with a connection unused";
  if (status != 0 && traffic.looked_up && !traffic.connected) return "failed after a lookup";
  return "";
}

}  // namespace

std::string FindStarvation(const Run& run, const Activity& activity, const Json& network) {
  std::map<int, Traffic> traffic = TrafficByProcess(activity, network);
  if (std::string cause = run.lag.Starvation(!traffic.empty()); !cause.empty()) return cause;
  // The lab itself kills what is left at the end, and such a run is in doubt anyway.
  if (run.ending == "timed_out") return "";
  for (const Process& process : activity.processes) {
    if (!process.wait_status || !process.end_ms) continue;
    const Traffic& own = traffic[process.id];
    const std::string sign = SignOfTimeout(process, *process.wait_status, own);
    const std::string name = Printable(BaseName(process.exe));
    if (own.went_outside && process.skipped_ms > 0 &&
        (!sign.empty() || *process.wait_status != 0)) {
      return Cat(name, " failed after sleeps were skipped while it waited for a real peer");
    }
    if (sign.empty()) continue;
    const Millis life(std::clamp<int64_t>(*process.end_ms - process.start_ms - process.skipped_ms,
                                          0, run.lag.elapsed().count()));
    const Millis lost = run.lag.Lost(process.exit_heard - life, process.exit_heard);
    if (model::CouldCauseTimeout(lost, life + Millis(process.skipped_ms))) {
      return Cat(name, ' ', sign, ", and had waited for the host during ", model::InSeconds(lost),
                 " of its ", model::InSeconds(life));
    }
  }
  return "";
}

}  // namespace blastcell::detonate

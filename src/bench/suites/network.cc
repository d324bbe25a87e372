// One HTTP request on a new connection: our helper, jailed and keeping receipts, against INetSim.
// The same client reaches each over the loopback of its namespace, so neither pays for a guest or
// a capture.
#include <fcntl.h>

#include <thread>

#include "base/process.h"
#include "bench/bench.h"
#include "engine/network/egress_proxy.h"
#include "engine/network/wiring.h"
#include "engine/templates/downloads.h"

namespace blastcell::bench {
namespace {

constexpr int kRequestsInARound = 8;

// Debian's package is unpacked, not installed: installing it would start a service on the host.
// It insists on being root and on an account of its own, and gets both inside its namespaces.
constexpr char kStartInetSim[] = R"sh(
cd "$1"
for deb in "$2"/*.deb; do dpkg-deb -x "$deb" .; done
ip link set lo up
printf 'root:x:0:0::/:\ninetsim:x:0:0::/:\n' >passwd
printf 'inetsim:x:0:\n' >group
mount --bind passwd /etc/passwd
mount --bind group /etc/group
mkdir -p log/report usr/share/inetsim/data/http/postdata
chmod -R g+w log usr/share/inetsim/data
{ echo start_service http; grep '^http_' etc/inetsim/inetsim.conf; } >conf
exec perl -T -I "$PWD/usr/share/perl5" -I "$(echo "$PWD"/usr/lib/*/perl5/*)" usr/bin/inetsim \
  --config="$PWD/conf" --pidfile="$PWD/pid" --data-dir="$PWD/usr/share/inetsim/data" \
  --log-dir="$PWD/log" --report-dir="$PWD/log/report"
)sh";

Status Request(const Fd& socket) {
  const Deadline deadline = After(30s);
  TRY(network::ConnectTo(socket.get(), {*network::Address::Parse("127.0.0.1"), 80}, deadline));
  TRY(WriteAll(socket.get(),
               "GET /index.html HTTP/1.1\r\nHost: bench.example\r\nConnection: close\r\n\r\n"));
  // The page's end stops the clock, so that a server's slow clean-up does not count.
  std::string reply;
  char chunk[4096];
  while (const size_t count = TRY(ReadSome(socket.get(), chunk, deadline))) {
    reply.append(chunk, count);
    if (reply.starts_with("HTTP/1.1 200") && reply.find("</html>") != std::string::npos) return {};
  }
  return Fail(Fault::kLab, "a request was not answered with a page");
}

struct InetSim {
  Process process;
  Fd output;
  Fd network_namespace;
};

Expected<InetSim> StartInetSim(Bench& bench) {
  const Path packages = TRY(templates::DebianPackages({"inetsim"}, bench.progress));
  const Path folder = bench.scratch() / "inetsim";
  TRY(MakeFolders(folder));
  auto [output, its_end] = TRY(Pipe());
  Process process = TRY(
      Process::Start({.argv = {"unshare", "--map-root-user", "--mount", "--net", "--ipc", "--pid",
                               "--kill-child", "sh", "-ec", kStartInetSim, "-", folder, packages},
                      .env = {"PATH=/usr/bin:/usr/sbin:/bin:/sbin"},
                      .fds = {-1, its_end.get(), its_end.get()}}));
  its_end.Reset();
  for (std::string said; said.find("Forking services") == std::string::npos;) {
    char chunk[1024];
    const size_t count = ReadSome(output.get(), chunk, After(2min)).value_or(0);
    if (count == 0) return Fail(Fault::kLab, "INetSim did not start: ", said);
    said.append(chunk, count);
  }
  Fd network_namespace = TRY(OpenFile(Cat("/proc/", process.pid(), "/ns/net"), O_RDONLY));
  // It buffers the rest of its output, so only an answer tells that it is up.
  const auto ask = [](const std::vector<Fd>& sockets) { return Request(sockets.at(0)); };
  for (const Deadline deadline = After(2min);; std::this_thread::sleep_for(500ms)) {
    const Status answered = network::SocketsIn(network_namespace.get()).and_then(ask);
    if (answered) break;
    if (Now() > deadline) return Within("INetSim", answered.error());
  }
  return InetSim{std::move(process), std::move(output), std::move(network_namespace)};
}

Status TimeRequests(int network_namespace, Samples& samples) {
  std::vector<Fd> sockets;
  for (int n = 0; n < kRequestsInARound; ++n) {
    if (sockets.empty()) sockets = TRY(network::SocketsIn(network_namespace));
    samples.Add(TRY(Time([&] { return Request(sockets.back()); })));
    sockets.pop_back();
  }
  return {};
}

// What a link adds to a create, with and without a prepared slot.
Status TimeSetUp(Bench& bench, network::Internet& internet) {
  Samples until_tap;
  Samples until_ready;
  Samples start;
  Samples memory;
  for (int round = 0; round < 15; ++round) {
    const Deadline began = Now();
    const auto link = TRY(internet.Prepare());
    until_tap.Add(MillisSince(began));
    const std::vector<pid_t> pids = link->pids();
    until_ready.Add(MillisSince(began));
    start.Add(TRY(Time([&] { return link->Start({}); })));
    (void)link->Problems();  // Waits until the helper serves.
    memory.Add(FamilyMemory(pids.back()));
  }
  bench.AddDetail("link", Values{{"until_tap_ms", until_tap.Summary()},
                                 {"until_ready_ms", until_ready.Summary()},
                                 {"start_ms", start.Summary()},
                                 {"idle_pss_mib", memory.Summary()}});
  return {};
}

}  // namespace

Status NetworkSuite(Bench& bench) {
  const auto internet =
      TRY(network::Internet::Open(bench.scratch() / "network", bench.scratch(), {}));
  bench.progress("timing the set-up of a link");
  TRY(TimeSetUp(bench, *internet));

  const InetSim inetsim = TRY(StartInetSim(bench));
  const auto link = TRY(internet->Prepare());
  TRY(link->Start({}));
  bench.progress("timing HTTP requests");
  Samples ours;
  Samples baseline;
  const int rounds = std::min(bench.Rounds(50), 1000);
  for (int round = 0; round < rounds; ++round) {
    TRY(TimeRequests(link->network_namespace(), ours));
    TRY(TimeRequests(inetsim.network_namespace.get(), baseline));
  }
  if (std::ssize(link->Report().http) != rounds * kRequestsInARound) {
    return Fail(Fault::kLab, "not every request has a receipt");
  }
  bench.Compare("http_request", ours, baseline, "ms", 0.2);
  return {};
}

}  // namespace blastcell::bench

#include "server/serve/serve.h"

#include <fcntl.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "base/install.h"
#include "cli/listing.h"
#include "server/serve/routes.h"

namespace blastcell::cli {
namespace {

constexpr int kStarterFd = 3;  // See StartServer in server/client/private_server.cc.

struct ServeFlags {
  std::string listen = "127.0.0.1:8470";
  std::string certificate;
  std::string key;
  std::string cluster;
  std::string webhook;
  std::vector<std::string> host_names;
  double rate = api::ServerSettings().calls_per_second;
  bool require_kvm = false;
  bool fetch = false;
  bool is_private = false;
  bool only_openapi = false;
};

struct Listening {
  std::string url;
  pid_t pid = 0;
};
BOOST_DESCRIBE_STRUCT(Listening, (), (url, pid))

// Tells the command that started us how it went.
Expected<int> ServePrivately() {
  if (fcntl(kStarterFd, F_SETFD, FD_CLOEXEC) != 0) {
    return Fail(Fault::kBadInput, "--private is for blastcell itself; use `blastcell start`");
  }
  Fd starter(kStarterFd);
  const auto tell = [&](const client::StartOutcome& news) {
    if (starter) (void)WriteAll(starter.get(), codec::Encode(news));
    starter.Reset();
  };
  const Status served = sandbox::LabSettingsFromEnvironment().and_then([&](auto lab) {
    return api::Serve({.is_private = true}, std::move(lab), [&](auto&) { tell({}); });
  });
  if (served) return kExitOk;
  tell({served.error().message, served.error().fault == Fault::kBadInput});
  return Failure(served.error());
}

// So that `systemctl start` returns when calls are answered (sd_notify(3)).
void TellSystemd(std::string_view state) {
  const std::string path = Environment("NOTIFY_SOCKET");
  sockaddr_un address{.sun_family = AF_UNIX};
  const size_t length = path.copy(address.sun_path, sizeof address.sun_path);
  if (length == 0) return;
  if (path[0] == '@') address.sun_path[0] = '\0';
  const Fd sender(socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0));
  sendto(sender.get(), state.data(), state.size(), 0, reinterpret_cast<sockaddr*>(&address),
         offsetof(sockaddr_un, sun_path) + length);
}

Expected<int> Serve(Session& session, const ServeFlags& flags) {
  if (flags.only_openapi) {
    api::Router router;
    api::AddAllRoutes(router);
    Print(router.OpenApi(2) + "\n");
    return kExitOk;
  }
  if (flags.is_private) return ServePrivately();
  if (flags.certificate.empty() != flags.key.empty()) {
    return Fail(Fault::kBadInput, "--tls-cert and --tls-key go together");
  }
  api::ServerSettings settings{.tls_certificate = flags.certificate,
                               .tls_key = flags.key,
                               .host_names = flags.host_names,
                               .calls_per_second = flags.rate,
                               .fetches_for_all = flags.fetch};
  settings.listen = TRY(http::ParseAddress(flags.listen));
  if (!flags.webhook.empty()) settings.webhook = TRY(api::Webhook::Read(flags.webhook));
  const bool exposed = flags.key.empty() && !http::IsLoopback(settings.listen->host);
  sandbox::LabSettings lab = TRY(sandbox::LabSettingsFromEnvironment());
  lab.require_kvm = lab.require_kvm || flags.require_kvm;
  api::ClusterRole role;
  if (!flags.cluster.empty()) role.settings = TRY(cluster::ReadSettings(flags.cluster));
  if (!flags.cluster.empty() && flags.require_kvm) {
    return Fail(Fault::kBadInput, "in a cluster, --require-kvm belongs to each `blastcell worker`");
  }
  TRY(client::StopServer(lab.home, /*only_if_unused=*/true));
  const auto ready = [&](api::Server& server) {
    if (exposed)
      Say("warning: without --tls-cert, keys and samples cross the network in the clear");
    if (server.keys().List().empty())
      Say("no API key yet; make one with `blastcell key create NAME`");
    if (session.json()) {
      PrintJson(Listening{server.url(), getpid()}, -1);
    } else {
      Print(Cat("listening on ", server.url(), "\n"));
    }
    TellSystemd("READY=1");
  };
  TRY(flags.cluster.empty()
          ? api::Serve(std::move(settings), std::move(lab), ready)
          : api::ServeInCluster(std::move(settings), std::move(lab), role, ready));
  return kExitOk;
}

}  // namespace

void AddServeCommand(Command& root) {
  Command& command = root.Add("serve", "Serve the HTTP API, until SIGINT or SIGTERM");
  auto& flags = command.Keep<ServeFlags>();
  command.Option("--listen", flags.listen, Cat("Where (default: ", flags.listen, ")"))
      .Shown("HOST:PORT");
  command.Option("--tls-cert", flags.certificate, "A PEM certificate chain").Shown("FILE");
  command.Option("--tls-key", flags.key, "Its PEM key").Shown("FILE");
  command
      .Option("--host-name", flags.host_names, "A name under which browsers and monitors reach it")
      .Shown("NAME");
  command.Option("--rate", flags.rate, "Calls a second for each key (default: 1000)")
      .Shown("N")
      .Range(1, 1e6);
  command.Option("--fetch", flags.fetch,
                 "Fetch packages for `submit` keys too, not only for admins");
  command.Option("--webhook", flags.webhook, "Tell the receiver in this file when a job ends")
      .Shown("FILE");
  command.Option("--require-kvm", flags.require_kvm, "Run no guest without hardware isolation");
  command.Option("--cluster", flags.cluster, "Serve this cluster, and leave guests to its workers")
      .Shown("FILE");
  command.Option("--openapi", flags.only_openapi, "Only print the API's OpenAPI document");
  command.Option("--private", flags.is_private, "Used by commands that start the private server");
  command.Run([&flags](Session& session) { return Serve(session, flags); });
}

}  // namespace blastcell::cli

#include <unistd.h>

#include "cli/command.h"
#include "server/serve/serve.h"

namespace blastcell::cli {
namespace {

struct WorkerFlags {
  std::string cluster;
  std::string name;
  int64_t drain_seconds = 600;
  bool require_kvm = false;
};

struct Working {
  std::string cluster;
  pid_t pid = 0;
};
BOOST_DESCRIBE_STRUCT(Working, (), (cluster, pid))

Expected<int> Work(Session& session, const WorkerFlags& flags) {
  api::ClusterRole role{.is_worker = true,
                        .name = flags.name,
                        .drain_time = std::chrono::seconds(flags.drain_seconds)};
  role.settings = TRY(cluster::ReadSettings(flags.cluster));
  sandbox::LabSettings lab = TRY(sandbox::LabSettingsFromEnvironment());
  lab.require_kvm = lab.require_kvm || flags.require_kvm;
  TRY(client::StopServer(lab.home, /*only_if_unused=*/true));
  TRY(api::ServeInCluster({}, std::move(lab), role, [&](api::Server&) {
    if (session.json()) return PrintJson(Working{role.settings.name, getpid()}, -1);
    Print(Cat("working for the cluster ", role.settings.name, "\n"));
  }));
  return kExitOk;
}

}  // namespace

void AddWorkerCommand(Command& root) {
  Command& command = root.Add("worker", "Run a cluster's guests; SIGINT or SIGTERM drains it");
  auto& flags = command.Keep<WorkerFlags>();
  command.Option("--cluster", flags.cluster, "The cluster file").Shown("FILE").Required();
  command.Option("--name", flags.name, "Its name (default: the host's)").Shown("NAME");
  command
      .Option("--drain-timeout", flags.drain_seconds,
              "How long a drain waits for jobs (default: 600)")
      .Shown("S")
      .Range(0, 2'592'000);
  command.Option("--require-kvm", flags.require_kvm, "Run no guest without hardware isolation");
  command.Run([&flags](Session& session) { return Work(session, flags); });
}

}  // namespace blastcell::cli

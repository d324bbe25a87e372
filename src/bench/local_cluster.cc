#include "bench/local_cluster.h"

#include <fcntl.h>

#include <ctime>

#include "base/hash.h"
#include "base/install.h"
#include "base/text.h"
#include "server/http/sockets.h"

namespace blastcell::bench {
namespace {

constexpr char kLoopback[] = "127.0.0.1";

uint16_t FreePort() {
  const auto listener = http::ListenTcp({kLoopback, 0});
  return listener ? http::LocalAddress(listener->get()).port : 0;
}

Status Until(const Process& process, const Path& log, const std::function<bool()>& ready) {
  for (const Deadline limit = After(5min); !ready();) {
    if (!process.Wait(After(50ms)) && Now() < limit) continue;
    const std::string said = ReadFile(log).value_or("");
    return Fail(Fault::kLab, log.stem(), " did not start: ",
                Printable(said.substr(said.size() - std::min<size_t>(said.size(), 400))));
  }
  return {};
}

double ProcessorTime(pid_t pid) {
  clockid_t clock = 0;
  timespec used{};
  if (clock_getcpuclockid(pid, &clock) == 0) clock_gettime(clock, &used);
  return used.tv_sec * 1e3 + used.tv_nsec / 1e6;
}

}  // namespace

LocalCluster::~LocalCluster() {
  for (const Path& socket : litter_) RemoveTree(socket);
}

Status LocalCluster::Run(const std::string& name, std::vector<std::string> words) {
  TRY(MakeFolders(folder_ / name));
  const Fd log = TRY(OpenFile(folder_ / (name + ".log"), O_WRONLY | O_CREAT | O_TRUNC));
  Process process =
      TRY(Process::Start({.argv = std::move(words),
                          .env = {Cat("BLASTCELL_HOME=", folder_ / name), "BLASTCELL_JOBS=1"},
                          .fds = {-1, log.get(), log.get()}}));
  processes_.emplace(name, std::move(process));
  return {};
}

Status LocalCluster::StartEngines() {
  const Path weed = FindProgram("weed").value_or(CacheFolder() / "seaweedfs/bin/weed");
  if (!Exists(weed) || !FindProgram("nats-server")) {
    return Fail(Fault::kLab, "this benchmark needs `nats-server` and SeaweedFS's `weed` on PATH");
  }
  const std::string secret = Hex(RandomBytes(16));
  const uint16_t nats = FreePort();
  const uint16_t s3 = FreePort();
  TRY(WriteFile(folder_ / "nats.conf", Cat("authorization { token: \"", secret, "\" }\n"), 0600));
  TRY(Run("nats", {"nats-server", "-c", folder_ / "nats.conf", "-js", "-sd", folder_ / "nats", "-a",
                   kLoopback, "-p", Cat(nats)}));
  TRY(WriteFile(folder_ / "s3.json",
                Cat(R"({"identities": [{"name": "bench", "actions": ["Admin"], "credentials": )",
                    R"([{"accessKey": "bench", "secretKey": ")", secret, R"("}]}]})"),
                0600));
  std::vector<std::string> words = Split(
      "server -ip=127.0.0.1 -master.telemetry=false -master.raftHashicorp "
      "-master.electionTimeout=1s -master.volumeSizeLimitMB=1024 -volume.max=64 -s3 "
      "-s3.port.iceberg=0",
      ' ');
  words.insert(words.begin(), weed);
  words.insert(words.end(),
               {Cat("-dir=", folder_ / "s3"), Cat("-s3.config=", folder_ / "s3.json")});
  for (const std::string part : {"master", "volume", "filer", "s3"}) {
    const uint16_t port = part == "s3" ? s3 : FreePort();
    const uint16_t grpc = FreePort();
    words.insert(words.end(),
                 {Cat("-", part, ".port=", port), Cat("-", part, ".port.grpc=", grpc)});
    litter_.emplace_back(Cat("/tmp/seaweedfs-", part, "-", port, ".sock"));
    litter_.emplace_back(Cat("/tmp/seaweedfs-", part, "-grpc-", grpc, ".sock"));
  }
  TRY(Run("s3", std::move(words)));
  for (const auto& engine : {std::pair("nats", nats), std::pair("s3", s3)}) {
    TRY(Until(processes_.at(engine.first), folder_ / Cat(engine.first, ".log"), [&] {
      return http::DialTcp({kLoopback, engine.second}, After(1s)).has_value();
    }));
  }
  const std::string tables =
      Cat("[nats]\nservers = \"nats://", kLoopback, ":", nats, "\"\ntoken = \"", secret,
          "\"\n[s3]\nendpoint = \"http://", kLoopback, ":", s3,
          "\"\nbucket = \"bench\"\naccess_key = \"bench\"\nsecret_key = \"", secret, "\"\n");
  TRY(WriteFile(folder_ / "whole.toml", "stream = false\n" + tables, 0600));
  return WriteFile(folder_ / "cluster.toml", tables, 0600);
}

Expected<std::unique_ptr<LocalCluster>> LocalCluster::Start(const Path& folder) {
  TRY(MakeFolders(folder));
  std::unique_ptr<LocalCluster> cluster(new LocalCluster(folder));
  TRY(cluster->StartEngines());
  TRY(cluster->Run("api", {OwnExecutable(), "serve", "--cluster", folder / "cluster.toml",
                           "--listen", Cat(kLoopback, ":0")}));
  cluster->api_ = TRY(client::Client::Open({.socket = folder / "api/api.sock"}));
  TRY(Until(cluster->processes_.at("api"), folder / "api.log",
            [&] { return cluster->api_->Get<void>("/v1/server").has_value(); }));
  return cluster;
}

Expected<cluster::WorkerStatus> LocalCluster::DescribeWorker(const std::string& name) {
  for (const auto& worker : TRY(api_->Get<std::vector<cluster::WorkerStatus>>("/v1/workers"))) {
    if (worker.id == name) return worker;
  }
  return Fail(Fault::kLab, "there is no worker ", name);
}

Status LocalCluster::AddWorker(const std::string& name, bool stream) {
  TRY(Run(name, {OwnExecutable(), "worker", "--name", name, "--cluster",
                 folder_ / (stream ? "cluster.toml" : "whole.toml")}));
  return Until(processes_.at(name), folder_ / (name + ".log"), [&] {
    const auto worker = DescribeWorker(name);
    return worker && worker->state == cluster::WorkerState::kReady;
  });
}

Status LocalCluster::RemoveWorker(const std::string& name) {
  TRY(api_->Post<void>(Cat("/v1/workers/", name, "/drain")));
  TRY(processes_.at(name).Wait(After(5min)));
  processes_.erase(name);
  RemoveTree(folder_ / name);
  return {};
}

double LocalCluster::NatsTime() const { return ProcessorTime(processes_.at("nats").pid()); }

double LocalCluster::ApiTime() const { return ProcessorTime(processes_.at("api").pid()); }

}  // namespace blastcell::bench

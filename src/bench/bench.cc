#include "bench/bench.h"

#include <fcntl.h>

#include <atomic>
#include <future>
#include <thread>

#include "base/hash.h"
#include "base/install.h"
#include "base/text.h"
#include "engine/sandbox/backends.h"
#include "server/client/messages/exec.h"
#include "server/client/messages/snapshots.h"

namespace blastcell::bench {

#define ENTRY(Name) Status Name##Suite(Bench& bench);
#include "bench_suites.inc"
#undef ENTRY

namespace {

struct Suite {
  const char* name;
  Status (*run)(Bench&);
};

constexpr Suite kSuites[] = {
#define ENTRY(Name) {#Name, Name##Suite},
#include "bench_suites.inc"
#undef ENTRY
};

std::string ProcessorModel() {
  const std::string all = ReadFile("/proc/cpuinfo").value_or("");
  const size_t at = all.find(": ", all.find("model name"));
  return at == std::string::npos ? "" : all.substr(at + 2, all.find('\n', at) - at - 2);
}

// While a baseline runs, the private server has nothing to watch. It would leave, and the next one
// would empty the folder that holds our files.
void KeepServer(const std::stop_token& stop, client::Client& api) {
  for (; !stop.stop_requested(); std::this_thread::sleep_for(500ms))
    (void)api.Get<void>("/v1/server");
}

}  // namespace

Box::~Box() {
  if (api_ != nullptr) (void)api_->Delete(path_);
}

Expected<std::string> Box::Run(const std::string& script) const {
  api::ExecRequest request;
  request.cmd = script;
  request.timeout_seconds = 600;
  const auto result = TRY(api_->Post<api::ExecResult>(path_ + "/exec", request));
  if (result.exit_code == 0) return result.stdout_;
  return Fail(Fault::kLab, "`", script, "` failed in a sandbox: ", Printable(result.stderr_));
}

Expected<std::string> Box::Snapshot() const {
  return TRY(api_->Post<api::Snapshot>(path_ + "/snapshots",
                                       api::SnapshotRequest{.ttl_seconds = 3600}))
      .id;
}

std::vector<std::string> Bench::Suites() {
  std::vector<std::string> names;
  for (const Suite& suite : kSuites) names.push_back(Lower(suite.name));
  return names;
}

Expected<Report> Bench::RunSuite(const std::string& name, client::Client& api, int rounds,
                                 const Progress& progress) {
  if (!Environment("BLASTCELL_API").empty()) {
    return Fail(Fault::kBadInput,
                "a benchmark and its baseline need one host; unset BLASTCELL_API");
  }
  for (const Suite& suite : kSuites) {
    if (Lower(suite.name) != name) continue;
    const std::jthread caller(KeepServer, std::ref(api));
    TempFolder scratch = TRY(TempFolder::Create(HomeFolder() / "scratch"));
    Bench bench(api, progress, rounds, std::move(scratch));
    bench.report_.Begin("bench", bench.report_.environment);
    bench.report_.suite = name;
    TRY(bench.Prepare());
    TRY(suite.run(bench));
    return std::move(bench.report_);
  }
  return Fail(Fault::kBadInput, "there is no benchmark ", name, "; there are ",
              Join(Suites(), ", "));
}

Status Bench::Prepare() {
  api::Sandbox created;
  const Box keeps_base = TRY(Create({}, &created));
  const auto store = TRY(store::OpenSqlite(HomeFolder() / "store.db"));
  const auto snapshots = TRY(sandbox::Snapshots::Open(HomeFolder(), *store));
  const sandbox::SnapshotPtr base = TRY(snapshots->Get(created.generation));
  const sandbox::Lineage& lineage = base->lineage;
  guest_ = {lineage.machine,
            {snapshots->FilePath(lineage.kernel), snapshots->FilePath(lineage.initrd),
             lineage.kernel_arguments},
            scratch() / "disk.raw",
            base->backend != "qemu-tcg"};
  const Fd raw = TRY(OpenFile(guest_.raw_disk, O_WRONLY | O_CREAT));
  TRY(base->disk.WriteRaw(raw.get()));
  TRY(SyncPath(guest_.raw_disk));
  Host& host = report_.environment;
  host.generation = base->id;
  host.kernel = lineage.kernel_release;
  host.memory_mb = lineage.machine.memory_mb;
  host.vmm = base->backend;
  host.vmm_version = base->backend_version;
  host.hardware_isolation = guest_.with_kvm;
  host.isolation = sandbox::DescribeIsolation({.hardware_isolation = guest_.with_kvm});
  host.host_processor = ProcessorModel();
  host.host_cpus = std::thread::hardware_concurrency();
  return {};
}

Expected<Box> Bench::Create(api::SandboxRequest request, api::Sandbox* reply) {
  if (!request.ttl_seconds) request.ttl_seconds = 3600;
  const auto created = TRY(
      api.Post<api::Sandbox>("/v1/sandboxes", request, reply != nullptr ? progress : Progress()));
  if (reply != nullptr) *reply = created;
  return Box(api, created.id);
}

Expected<std::string> RunCli(std::vector<std::string> words) {
  words.insert(words.begin(), OwnExecutable());
  const Fd output = TRY(MemoryFile(""));
  TRY(RunTool({.argv = words, .fds = {-1, output.get()}}, kNever));
  return ReadFile(Cat("/proc/self/fd/", output.get()));
}

Status Bench::Settle() {
  TRY(api.Post<void>("/v1/gc"));
  // The kernel takes network namespaces apart after their last user has gone.
  std::this_thread::sleep_for(100ms);
  return {};
}

Expected<double> Bench::ColdBoots(int count, int parallel) {
  const TempFolder folder = TRY(TempFolder::Create(scratch()));
  for (int n = 0; n < count; ++n) TRY(PlainVm::MakeDisk(guest_, folder.path() / Cat(n)));
  std::atomic<int> next = 0;
  const auto boot = [&]() -> Status {
    for (int n = 0; (n = next++) < count;) TRY(PlainVm::Boot(guest_, folder.path() / Cat(n)));
    return {};
  };
  return Time([&]() -> Status {
    std::vector<std::future<Status>> workers(parallel);
    for (auto& worker : workers) worker = std::async(std::launch::async, boot);
    for (auto& worker : workers) TRY(worker.get());
    return {};
  });
}

void Bench::Compare(const std::string& name, const Samples& ours, const Samples& baseline,
                    const std::string& unit, double at_most) {
  const double ratio = ours.Median() / baseline.Median();
  report_.ratios[name] = Rounded(ratio);
  report_.figures[name] = {unit, ours.Summary(), baseline.Summary(), at_most, ratio <= at_most};
}

void Bench::AddDetail(const std::string& name, Detail detail) {
  if (!report_.details) report_.details.emplace();
  (*report_.details)[name] = std::move(detail);
}

Expected<double> Time(const std::function<Status()>& work) {
  const Deadline start = Now();
  TRY(work());
  return MillisSince(start);
}

double FamilyMemory(pid_t pid) {
  const Path process = Cat("/proc/", pid);
  const std::string rollup = ReadFile(process / "smaps_rollup").value_or("");
  const size_t at = rollup.find("\nPss:");
  double total = at == std::string::npos ? 0 : std::strtod(&rollup[at + 5], nullptr) / 1024;
  std::error_code gone;
  for (const auto& other : std::filesystem::directory_iterator("/proc", gone)) {
    const auto child = ParseInteger(other.path().filename().native());
    if (child && ReadFile(other.path() / "status").value_or("").find(Cat("\nPPid:\t", pid, "\n")) !=
                     std::string::npos) {
      total += FamilyMemory(static_cast<pid_t>(*child));
    }
  }
  return total;
}

}  // namespace blastcell::bench

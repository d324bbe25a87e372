#include "bench/bench.h"

#include <fcntl.h>

#include <atomic>
#include <future>
#include <thread>

#include "base/hash.h"
#include "base/install.h"
#include "base/text.h"
#include "engine/sandbox/backends.h"
#include "report/envelope.h"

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
  for (; !stop.stop_requested(); std::this_thread::sleep_for(500ms)) (void)api.Get("/v1/server");
}

}  // namespace

Box::~Box() {
  if (api_ != nullptr) (void)api_->Delete(path_);
}

Expected<std::string> Box::Run(const std::string& script) const {
  const Json result = TRY(api_->Post(path_ + "/exec", {{"cmd", script}, {"timeout_seconds", 600}}));
  if (Integer(result, "exit_code", -1) == 0) return Text(result, "stdout");
  return Fail(Fault::kLab, "`", script,
              "` failed in a sandbox: ", Printable(Text(result, "stderr")));
}

std::vector<std::string> Bench::Suites() {
  std::vector<std::string> names;
  for (const Suite& suite : kSuites) names.push_back(Lower(suite.name));
  return names;
}

Expected<Json> Bench::RunSuite(const std::string& name, client::Client& api, int rounds,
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
    bench.report_ = report::NewReport("bench");
    bench.report_["suite"] = name;
    TRY(bench.Prepare());
    TRY(suite.run(bench));
    return Expected<Json>(tl::in_place, std::move(bench.report_));
  }
  return Fail(Fault::kBadInput, "there is no benchmark ", name, "; there are ",
              Join(Suites(), ", "));
}

Status Bench::Prepare() {
  Json created;
  const Box keeps_base = TRY(Create(Json::object(), &created));
  const auto store = TRY(store::OpenSqlite(HomeFolder() / "store.db"));
  const auto snapshots = TRY(sandbox::Snapshots::Open(HomeFolder(), *store));
  const sandbox::SnapshotPtr base = TRY(snapshots->Get(Text(created, "generation")));
  const sandbox::Lineage& lineage = base->lineage;
  guest_ = {lineage.machine,
            {snapshots->FilePath(lineage.kernel), snapshots->FilePath(lineage.initrd),
             lineage.kernel_arguments},
            scratch() / "disk.raw",
            base->backend != "qemu-tcg"};
  const Fd raw = TRY(OpenFile(guest_.raw_disk, O_WRONLY | O_CREAT));
  TRY(base->disk.WriteRaw(raw.get()));
  TRY(SyncPath(guest_.raw_disk));
  report_["environment"] = {
      {"blastcell", Version()},
      {"generation", base->id},
      {"kernel", lineage.kernel_release},
      {"memory_mb", lineage.machine.memory_mb},
      {"vmm", base->backend},
      {"vmm_version", base->backend_version},
      {"hardware_isolation", guest_.with_kvm},
      {"isolation", sandbox::DescribeIsolation({.hardware_isolation = guest_.with_kvm})},
      {"host_processor", ProcessorModel()},
      {"host_cpus", std::thread::hardware_concurrency()}};
  return {};
}

Expected<Box> Bench::Create(Json request, Json* reply) {
  request.emplace("ttl_seconds", 3600);
  const Json created =
      TRY(api.Post("/v1/sandboxes", request, reply != nullptr ? progress : Progress()));
  if (reply != nullptr) *reply = created;
  return Box(api, Text(created, "id"));
}

Expected<std::string> Bench::Cli(std::vector<std::string> words) {
  words.insert(words.begin(), OwnExecutable());
  const Fd output = TRY(MemoryFile(""));
  TRY(RunTool({.argv = words, .fds = {-1, output.get()}}, kNever));
  return ReadFile(Cat("/proc/self/fd/", output.get()));
}

Status Bench::Settle() {
  TRY(api.Post("/v1/gc"));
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
  report_["ratios"][name] = Rounded(ratio);
  report_["figures"][name] = {{"unit", unit},
                              {"ours", ours.Summary()},
                              {"baseline", baseline.Summary()},
                              {"target", at_most},
                              {"met", ratio <= at_most}};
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

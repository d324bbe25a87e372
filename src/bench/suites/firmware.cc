// An image's boot and its cases, against plain QEMU on the same kernel and prepared disk.
#include <unistd.h>

#include <algorithm>
#include <future>
#include <thread>

#include "base/install.h"
#include "base/text.h"
#include "base/wire.h"
#include "bench/bench.h"
#include "jobs/firmware/device.h"
#include "jobs/firmware/standin.h"
#include "jobs/firmware/unpack.h"
#include "server/client/messages/server.h"

namespace blastcell::bench {
namespace {

constexpr int kDeviceBoots = 3;
constexpr uint16_t kWebPort = 80;

Expected<std::string> CallDevice(PlainVm& vm, const char* name, const std::string& input = "") {
  const sandbox::Command command = {.argv = {device::kProgram, name}, .with_input = !input.empty()};
  return vm.Ask(protocol::kExec, wire::Encode(command), input);
}

Expected<std::string> ReadGuestFile(PlainVm& vm, const std::string& path) {
  return vm.Ask(protocol::kGetFile, wire::Encode(protocol::FileRequest{path}));
}

// Starts no program in the guest, so that waiting does not slow the baseline.
Expected<bool> IsListening(PlainVm& vm, const std::string& init) {
  for (const char* table : {"tcp", "tcp6"}) {
    const std::string sockets = TRY(ReadGuestFile(vm, Cat("/proc/", init, "/net/", table)));
    if (sockets.find(":0050 0000") != std::string::npos) return true;
  }
  return false;
}

Expected<bool> Answers(PlainVm& vm, const std::string& address) {
  const auto survey = TRY(CallDevice(vm, "glance").and_then(wire::Decode<device::Survey>));
  const auto lan = std::ranges::find(survey.interfaces, address, &device::Interface::address);
  if (lan == survey.interfaces.end()) return false;
  TRY(CallDevice(vm, "attach", wire::Encode(*lan)));
  const std::string reply =
      TRY(CallDevice(vm, "step", wire::Encode(firmware::HttpGet(address, kWebPort))));
  return TRY(wire::Decode<device::Answer>(reply)).status > 0;
}

// Plain QEMU, on a disk that holds the image's files already.
class DeviceBaseline {
 public:
  // `out` is that of one `firmware run`, and `report` its report.
  Status Prepare(Bench& bench, const firmware::Report& report, const Path& out) {
    const firmware::RootFilesystem* root = ValueOf(report.rootfs);
    const firmware::Processor* processor = root == nullptr ? nullptr : FindProcessor(*root);
    if (processor == nullptr || !report.boot) return Fail(Fault::kLab, "the image did not boot");
    const auto standin =
        TRY(firmware::StandIn::Fetch(*processor, firmware::StandIn::Mode::kDirect, bench.progress));
    scratch_ = bench.scratch();
    plan_.inits = {report.boot->init.value_or(""), "/sbin/init"};
    address_ = report.boot->lan.value_or("");
    guest_ = {standin.machine(),
              {standin.kernel(), scratch_ / "initrd"},
              standin.disk(),
              bench.guest().with_kvm && standin.machine().arch == bench.guest().machine.arch};
    const std::string initrd = TRY(standin.Initrd());
    TRY(WriteFile(guest_.kernel.initrd, initrd));
    const std::string archive = TRY(ReadFile(out / firmware::kArchiveFile, 1 << 30));
    TRY(PlainVm::MakeDisk(guest_, scratch_ / "prepared"));
    const auto vm = TRY(PlainVm::Boot(guest_, scratch_ / "prepared"));
    TRY(CallDevice(*vm, "extract", archive));
    TRY(vm->Ask(protocol::kFlush, ""));
    return {};
  }

  // Milliseconds until the first HTTP answer.
  [[nodiscard]] Expected<double> Boot() const {
    const TempFolder folder = TRY(TempFolder::Create(scratch_));
    TRY(RunTool({{"cp", scratch_ / "prepared", folder.path()}}, After(10min)));
    const Deadline start = Now();
    const auto vm = TRY(PlainVm::Boot(guest_, folder.path() / "prepared"));
    TRY(CallDevice(*vm, "start", wire::Encode(plan_)));
    const std::string init = TRY(ReadGuestFile(*vm, device::kPidFile));
    for (; Now() < start + 10min; std::this_thread::sleep_for(250ms)) {
      if (TRY(IsListening(*vm, init)) && TRY(Answers(*vm, address_))) return MillisSince(start);
    }
    return Fail(Fault::kTimeout, "without interventions, the image does not answer on port 80");
  }

  // Milliseconds for each boot, when so many run at a time.
  [[nodiscard]] Expected<double> BootTogether(int count) const {
    std::vector<std::future<Expected<double>>> boots(count);
    for (auto& boot : boots) boot = std::async(std::launch::async, &DeviceBaseline::Boot, this);
    double total = 0;
    for (auto& boot : boots) total += TRY(boot.get());
    return total / count / count;
  }

 private:
  Path scratch_;
  PlainGuest guest_;
  device::Plan plan_;
  std::string address_;
};

// Null if there was no HTTP answer.
const double* HttpSeconds(const firmware::Report& report) {
  return report.boot ? firmware::ValueOf(report.boot->http_seconds) : nullptr;
}

// The report has an HTTP answer.
Expected<firmware::Report> RunFirmware(Bench& bench, std::vector<std::string> words) {
  words.insert(words.begin(), "firmware");
  firmware::Report report = TRY(bench.CliJson<firmware::Report>(words));
  const std::string* snapshot = firmware::ValueOf(report.snapshot);
  if (HttpSeconds(report) == nullptr || snapshot == nullptr) {
    return Fail(Fault::kBadInput,
                "the image gave no HTTP answer: ", codec::Encode(report.problems));
  }
  return report;
}

Status Forget(Bench& bench, const firmware::Report& report) {
  TRY(bench.api.Delete("/v1/jobs/" + report.job.value_or("")));
  if (const std::string* snapshot = firmware::ValueOf(report.snapshot)) {
    TRY(bench.api.Delete("/v1/snapshots/" + *snapshot));
  }
  return bench.Settle();
}

Status CheckAnswered(const firmware::Report& report, int count) {
  const auto answered = [](const firmware::CaseReport& one) { return one.status.value_or(0) > 0; };
  if (std::ranges::count_if(ItemsOf(report.cases), answered) == count) return {};
  return Fail(Fault::kLab, "not every case was answered: ", codec::Encode(report.problems));
}

// With `steps`, the same requests are first sent to the device itself, with no rewind.
Expected<Path> WriteCases(Bench& bench, int count, int steps = 0) {
  std::string lines;
  for (int n = 0; n < steps + count; ++n) {
    lines += Cat(n < steps ? R"({"setup":true,)" : "{", R"("http":"/?case=)", n, "\"}\n");
  }
  const Path file = bench.scratch() / "cases.jsonl";
  TRY(WriteFile(file, lines));
  return file;
}

// The milliseconds that a process and its children have used, once those have been reaped.
double FamilyTime(pid_t pid) {
  const std::string stat = ReadFile(Cat("/proc/", pid, "/stat")).value_or(")");
  const std::vector<std::string> fields = Split(stat.substr(stat.rfind(')')), ' ');
  int64_t ticks = 0;
  for (size_t n = 12; n < std::min<size_t>(fields.size(), 16); ++n) {
    ticks += ParseInteger(fields[n]).value_or(0);
  }
  return 1000.0 * static_cast<double>(ticks) / static_cast<double>(sysconf(_SC_CLK_TCK));
}

struct CasesCost {
  double processor_ms = 0;
  double elapsed_ms = 0;
};

Expected<CasesCost> RunOnSnapshot(Bench& bench, const std::string& snapshot, int count, int steps,
                                  bool rewind) {
  const auto server = static_cast<pid_t>(TRY(bench.api.Get<api::ServerInfo>("/v1/server")).pid);
  std::vector<std::string> words = {"firmware",   "test",   "--jobs=1",
                                    "--snapshot", snapshot, "--cases"};
  words.push_back(TRY(WriteCases(bench, count, steps)));
  if (!rewind) words.emplace_back("--no-rewind");
  TRY(bench.Settle());
  const double before = FamilyTime(server);
  const Deadline start = Now();
  const firmware::Report report = TRY(bench.CliJson<firmware::Report>(words));
  const double elapsed = MillisSince(start);
  TRY(CheckAnswered(report, count));
  TRY(Forget(bench, report));
  return CasesCost{FamilyTime(server) - before, elapsed};
}

// What a job costs whatever its cases is taken off.
Status CompareCaseCosts(Bench& bench, const std::string& snapshot) {
  const int count = bench.Rounds(400);
  const int few = std::max(count / 8, 1);
  bench.progress("timing a case in a rewound VMM, in a new one, and with no rewind");
  const CasesCost one = TRY(RunOnSnapshot(bench, snapshot, 1, 0, true));
  const CasesCost rewound = TRY(RunOnSnapshot(bench, snapshot, 1 + count, 0, true));
  const CasesCost fresh = TRY(RunOnSnapshot(bench, snapshot, 1 + few, 0, false));
  const CasesCost repeated = TRY(RunOnSnapshot(bench, snapshot, 1, count, true));
  bench.Compare("case_cpu", Samples((rewound.processor_ms - one.processor_ms) / count),
                Samples((fresh.processor_ms - one.processor_ms) / few), "ms", 0.1);
  const auto rate = [&](const CasesCost& cost) {
    return Rounded(1000 * count / std::max(cost.elapsed_ms - one.elapsed_ms, 1.0));
  };
  bench.AddDetail("cases_a_second", rate(rewound));
  bench.AddDetail("requests_a_second_with_no_rewind", rate(repeated));
  return {};
}

Status TimeCases(Bench& bench, const Path& image, const DeviceBaseline& baseline, double target) {
  const int count = bench.Rounds(400);
  const int parallel = static_cast<int>(std::clamp(std::thread::hardware_concurrency(), 1U, 16U));
  const Path file = TRY(WriteCases(bench, count));
  bench.progress(Cat("timing ", count, " cases"));
  const Deadline start = Now();
  const firmware::Report report =
      TRY(RunFirmware(bench, {"test", image, "--cases", file, "--jobs", Cat(parallel)}));
  const double ours = MillisSince(start);
  TRY(CheckAnswered(report, count));
  TRY(CompareCaseCosts(bench, *firmware::ValueOf(report.snapshot)));
  TRY(Forget(bench, report));
  const double each = TRY(baseline.BootTogether(parallel));
  bench.Compare("firmware_cases", Samples(ours), Samples(count * each), "ms", target);
  bench.AddDetail("cases", int64_t{count});
  bench.AddDetail("parallel", int64_t{parallel});
  bench.AddDetail("cases_alone_ms", static_cast<int64_t>(report.cases_ms.value_or(0)));
  return {};
}

}  // namespace

Status FirmwareSuite(Bench& bench) {
  Path image = Environment("BLASTCELL_BENCH_FIRMWARE");
  const bool is_sample = image.empty();
  if (is_sample) image = TRY(FetchPart(jobs::Part::kSample, "armhf", bench.progress)) / "image";
  const Path out = bench.scratch() / "out";
  DeviceBaseline baseline;
  Samples ours, theirs;
  for (int round = 0; round < std::min(kDeviceBoots, bench.Rounds(kDeviceBoots)); ++round) {
    bench.progress(Cat("timing boot ", round + 1));
    RemoveTree(out);
    const firmware::Report report = TRY(RunFirmware(bench, {"run", image, "--out", out}));
    TRY(Forget(bench, report));
    ours.Add(*HttpSeconds(report) * 1000);
    if (round == 0) {
      TRY(baseline.Prepare(bench, report, out));
      bench.AddDetail("image", codec::AsAny(report.image));
      bench.AddDetail("device", codec::AsAny(report.environment.device));
    }
    theirs.Add(TRY(baseline.Boot()));
  }
  bench.Compare("firmware_boot", ours, theirs, "ms", 1.5);
  // A real image boots for longer, and so has more to gain.
  return TimeCases(bench, image, baseline, is_sample ? 0.025 : 0.015);
}

}  // namespace blastcell::bench

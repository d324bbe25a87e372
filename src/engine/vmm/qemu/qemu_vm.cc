#include "engine/vmm/qemu/qemu_vm.h"

#include <sys/socket.h>

#include <cstdio>
#include <thread>

#include "base/install.h"
#include "engine/vmm/exit_reason.h"
#include "engine/vmm/qemu/boards.h"
#include "engine/vmm/qemu/command_line.h"
#include "engine/vmm/qemu/nbd.h"
#include "engine/vmm/qemu/padded_initrd.h"
#include "engine/vmm/qemu/qmp.h"
#include "engine/vmm/qemu/ram.h"
#include "engine/vmm/qemu/shim/protocol.h"

namespace blastcell::vmm {
namespace {

static_assert(kShimFd == shim::kSocket && kQemuFdCount == shim::kCoverageFile);

Expected<jail::Spec> JailSpec(const Hardware& hardware, std::optional<Kernel> kernel,
                              bool with_kvm) {
  const uint64_t ram_bytes = uint64_t{hardware.machine.memory_mb} << 20;
  jail::Spec spec;
  spec.program = TRY(FindQemu(hardware.machine));
  spec.env = {"LD_PRELOAD=/shim.so", Cat(shim::kRamBytesVariable, "=", ram_bytes)};
  spec.files = {{Libexec(kShimLibrary), "/shim.so"}};
  for (const char* firmware : {"/usr/share/qemu", "/usr/share/seabios"}) {
    if (Exists(firmware)) spec.files.push_back({firmware, firmware});
  }
  if (with_kvm) spec.files.push_back({"/dev/kvm", "/dev/kvm"});
  if (kernel) spec.files.push_back({std::exchange(kernel->image, "/kernel"), "/kernel"});
  if (kernel && !kernel->initrd.empty()) {
    spec.files.push_back({std::exchange(kernel->initrd, "/initrd"), "/initrd"});
  }
  spec.limits = {.memory_bytes = ram_bytes + ((kTranslationCacheMb + 512) << 20),
                 .cpus = hardware.machine.cpus + 1,
                 .tasks = hardware.machine.cpus + 16};
  spec.system_calls = {"ioctl", "socket", "setsockopt"};

  spec.args = TRY(QemuArguments(hardware, kernel, with_kvm));
  spec.args.insert(
      spec.args.end(),
      {"-L", "/usr/share/qemu", "-L", "/usr/share/seabios", "-object",
       Cat("memory-backend-file,id=ram,mem-path=/dev/null,share=on,size=", ram_bytes),
       // Without the run state in it, a loaded machine starts by itself.
       "-global", "migration.store-global-state=off", "-global", "migration.announce-rounds=0"});
  if (HasDisk(hardware)) {
    spec.args.insert(
        spec.args.end(),
        {"-blockdev", Cat("nbd,node-name=disk,server.type=fd,server.str=", int{kDiskFd})});
  }
  if (hardware.coverage >= 0) {
    const uint64_t start = TRY(FindBoard(hardware.machine))->kernel_start;
    spec.args.insert(spec.args.end(), {"-plugin", Cat("/shim.so,kernel=", start)});
  }
  if (!kernel) spec.args.insert(spec.args.end(), {"-incoming", "defer"});
  return spec;
}

class QemuVm final : public Vm {
 public:
  ~QemuVm() override {
    if (jail_) jail_->Kill();
    if (disk_server_.joinable()) disk_server_.join();
  }

  Status Start(const Hardware& hardware, std::optional<Kernel> kernel, bool with_kvm) {
    std::optional<TempFolder> scratch;  // QEMU has read the initrd by the time that it answers.
    if (kernel && !kernel->initrd.empty()) {
      scratch.emplace(TRY(TempFolder::Create(P_tmpdir)));
      kernel->initrd = TRY(PadInitrd(kernel->initrd, scratch->path()));
    }
    const jail::Spec spec = TRY(JailSpec(hardware, kernel, with_kvm));
    auto [shim, their_shim] = TRY(SocketPair(SOCK_SEQPACKET));
    auto [monitor, their_monitor] = TRY(SocketPair(SOCK_STREAM));
    auto [agent, their_agent] = TRY(SocketPair(SOCK_STREAM));
    auto [disk, their_disk] = TRY(SocketPair(SOCK_STREAM));
    Fd errors = TRY(exit_reason_.Open());
    jail_.emplace(
        TRY(jail::Jail::Start(spec, {-1, errors.get(), errors.get(), their_shim.get(),
                                     their_monitor.get(), hardware.console, their_agent.get(),
                                     hardware.tap, their_disk.get(), hardware.coverage})));
    for (Fd* theirs : {&errors, &their_shim, &their_monitor, &their_agent, &their_disk}) {
      theirs->Reset();
    }
    layer_folder_ = hardware.layer_folder;
    has_agent_ = hardware.machine.agent;
    loses_interrupts_ = TRY(FindBoard(hardware.machine))->loses_interrupts;
    memory_gaps_ = MemoryGaps(hardware.machine);
    agent_ = std::move(agent);
    qmp_ = Qmp(std::move(monitor));
    if (HasDisk(hardware)) {
      disk_server_ = std::thread([this, socket = std::move(disk), image = hardware.disk] {
        if (const Status served = ServeNbd(socket.get(), *image); !served) {
          exit_reason_.DiskFailed(served.error(), *jail_);
        }
      });
    }
    return Explained(Configure(std::move(shim), hardware.machine, !kernel));
  }

  Status Restore(const Frozen& state) override {
    TRY(Explained(ram_.Load(state.memory)));
    const Fd stream = std::move(incoming_);
    restored_devices_ = state.devices;
    return Explained(WriteAll(stream.get(), state.devices, After(60s)));
  }

  Status Reset() override {
    if (restored_devices_.empty()) return Fail(Fault::kConflict, "the VM was not restored");
    TRY(AwaitRestore());
    return ram_.ResetMachine();
  }

  Status Rewind(int console, int tap) override {
    auto [agent, their_agent] = TRY(SocketPair(SOCK_STREAM));
    std::vector<std::pair<int, int>> plugs = {{kConsoleFd, console}};
    if (has_agent_) plugs.emplace_back(kAgentFd, their_agent.get());
    if (tap >= 0) plugs.emplace_back(kTapFd, tap);
    const Fd devices = TRY(MemoryFile(restored_devices_));
    TRY(ram_.Rewind(devices.get(), plugs));
    agent_ = std::move(agent);
    devices_.clear();
    return {};
  }

  Status Pause() override {
    TRY(AwaitRestore());
    if (loses_interrupts_) std::this_thread::sleep_for(500ms);  // Time to take the last ones.
    return Execute("stop");
  }

  Status Resume() override {
    devices_.clear();
    return Execute("cont");
  }

  Expected<Frozen> Freeze() override {
    // QEMU saves a paused machine only once, and does so while we copy the memory.
    Fd stream;
    if (devices_.empty()) stream = TRY(StartMigration("migrate"));
    Expected<image::Image> memory = ram_.Save(layer_folder_);
    if (stream) {
      auto devices = ReadToEnd(stream.get(), kMaxDeviceState, After(60s));
      stream.Reset();
      if (TRY(qmp_.Call("query-migrate")) != "completed" || !devices) {
        return Fail(Fault::kLab, "QEMU could not save the state of its devices");
      }
      devices_ = std::move(*devices);
    }
    if (!memory) return Failure(memory.error());
    return Frozen{std::move(*memory), devices_};
  }

  [[nodiscard]] std::vector<image::Gap> memory_gaps() const override { return memory_gaps_; }

  Expected<Fd> ConnectAgent(Deadline /*deadline*/) override { return std::move(agent_); }

  [[nodiscard]] const jail::Jail& jail() const override { return *jail_; }

  std::string CauseOfDeath() override { return exit_reason_.Explain("QEMU", *jail_); }

 private:
  Status Configure(Fd shim, const Machine& machine, bool await_state) {
    TRY(qmp_.Send("qmp_capabilities"));
    TRY(qmp_.Send("migrate-set-capabilities",
                  R"({"capabilities":[{"capability":"x-ignore-shared","state":true}]})"));
    ram_ = TRY(Ram::Attach(std::move(shim), jail_->pid(), uint64_t{machine.memory_mb} << 20));
    if (await_state) incoming_ = TRY(StartMigration("migrate-incoming"));
    loading_ = await_state;
    TRY(qmp_.Wait());
    return {};
  }

  // An agentless guest gives no other sign that its restore is over, and `stop` during a restore
  // would only cancel its start.
  Status AwaitRestore() {
    for (const Deadline limit = After(60s); loading_ && Now() < limit;) {
      const auto status = qmp_.Call("query-status");
      if (!status) return Explained(Failure(status.error()));
      loading_ = *status == "inmigrate";
    }
    return {};
  }

  // Returns our end of the stream, without waiting for QEMU's reply.
  Expected<Fd> StartMigration(std::string_view command) {
    auto [ours, theirs] = TRY(SocketPair(SOCK_STREAM));
    TRY(qmp_.Send("getfd", R"({"fdname":"state"})", theirs.get()));
    TRY(qmp_.Send(command, R"({"uri":"fd:state"})"));
    return std::move(ours);
  }

  Status Execute(std::string_view command) {
    return Explained(qmp_.Call(command).map([](const std::string&) {}));
  }

  Status Explained(Status status) {
    return exit_reason_.Explain("QEMU", *jail_, std::move(status));
  }

  ExitReason exit_reason_;
  std::optional<jail::Jail> jail_;
  std::thread disk_server_;
  Qmp qmp_;
  Ram ram_;
  Path layer_folder_;
  std::vector<image::Gap> memory_gaps_;
  Fd agent_;
  Fd incoming_;
  bool has_agent_ = false;
  bool loading_ = false;
  bool loses_interrupts_ = false;
  std::string restored_devices_;
  std::string devices_;  // Saved since the last Pause.
};

}  // namespace

Expected<Path> FindQemu(const Machine& machine) {
  const Board& board = *TRY(FindBoard(machine));
  if (auto program = FindProgram(board.program)) return program;
  return Fail(Fault::kLab, board.program, " is not installed; run `sudo apt-get install ",
              board.package, "`");
}

Expected<std::unique_ptr<Vm>> StartQemu(const Hardware& hardware,
                                        const std::optional<Kernel>& kernel, bool with_kvm) {
  auto vm = std::make_unique<QemuVm>();
  TRY(vm->Start(hardware, kernel, with_kvm));
  return vm;
}

}  // namespace blastcell::vmm

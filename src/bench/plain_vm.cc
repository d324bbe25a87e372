#include "bench/plain_vm.h"

#include <sys/socket.h>

#include <algorithm>

#include "base/hash.h"
#include "base/text.h"
#include "base/wire.h"
#include "engine/templates/base.h"
#include "engine/vmm/qemu/command_line.h"
#include "engine/vmm/qemu/padded_initrd.h"
#include "engine/vmm/qemu/qemu_vm.h"

namespace blastcell::bench {
namespace {

constexpr Millis kPatience = 10min;

Expected<std::vector<std::string>> CommandLine(const PlainGuest& guest, const Path& qcow2,
                                               bool load) {
  const auto any_disk = std::make_shared<image::WritableImage>(image::Image(image::kPage), Path());
  const vmm::Hardware hardware{guest.machine, any_disk, vmm::kTapFd};
  std::vector<std::string> argv = TRY(vmm::QemuArguments(
      hardware, load ? std::nullopt : std::optional(guest.kernel), guest.with_kvm));
  *(std::ranges::find(argv, "-netdev") + 1) = "hubport,id=wire,hubid=0";
  const std::string program = TRY(vmm::FindQemu(guest.machine));
  argv.insert(argv.begin(), program);
  argv.insert(argv.end(),
              {"-object", Cat("memory-backend-ram,id=ram,size=", guest.machine.memory_mb, "M"),
               "-drive", Cat("if=none,id=disk,format=qcow2,file=", qcow2)});
  if (load) argv.insert(argv.end(), {"-loadvm", "saved"});
  return argv;
}

}  // namespace

Status PlainVm::MakeDisk(const PlainGuest& guest, const Path& qcow2) {
  TRY(RunTool({{"qemu-img", "create", "-f", "qcow2", "-F", "raw", "-b", guest.raw_disk, qcow2}},
              After(kPatience)));
  return {};
}

Expected<std::unique_ptr<PlainVm>> PlainVm::Boot(const PlainGuest& guest, const Path& qcow2) {
  return Start(guest, qcow2, false);
}

Expected<std::unique_ptr<PlainVm>> PlainVm::Load(const PlainGuest& guest, const Path& qcow2) {
  return Start(guest, qcow2, true);
}

Expected<std::unique_ptr<PlainVm>> PlainVm::Start(const PlainGuest& guest, const Path& qcow2,
                                                  bool load) {
  auto [monitor, their_monitor] = TRY(SocketPair(SOCK_STREAM));
  auto [console, their_console] = TRY(SocketPair(SOCK_STREAM));
  auto [agent, their_agent] = TRY(SocketPair(SOCK_STREAM));
  const Fd errors = TRY(MemoryFile(""));
  ProcessSpec spec{.fds = {-1, -1, errors.get(), -1, their_monitor.get(), their_console.get(),
                           their_agent.get()}};
  PlainGuest booted = guest;
  std::optional<TempFolder> scratch;
  if (!load) {
    scratch.emplace(TRY(TempFolder::Create(qcow2.parent_path())));
    booted.kernel.initrd = TRY(vmm::PadInitrd(guest.kernel.initrd, scratch->path()));
  }
  spec.argv = TRY(CommandLine(booted, qcow2, load));
  // Unlike a jail, it would otherwise outlive a benchmark that was killed.
  spec.argv.insert(spec.argv.begin(), {"setpriv", "--pdeathsig", "KILL"});
  auto vm = std::make_unique<PlainVm>();
  vm->process_.emplace(TRY(Process::Start(spec)));
  their_agent.Reset();
  vm->console_ = std::make_unique<sandbox::Console>(std::move(console));
  vm->qmp_ = vmm::Qmp(std::move(monitor));
  const Status greeted =
      vm->channel_->Greet(std::move(agent), {WallMillis(), RandomBytes(32)}, After(kPatience));
  if (greeted) return vm;
  const std::string said = ReadFile(Cat("/proc/self/fd/", errors.get())).value_or("");
  return Fail(Fault::kLab, "the baseline did not start: ", greeted.error().message, "; ",
              Printable(Trim(said)), vm->console_->LastWords());
}

Expected<std::string> PlainVm::Ask(uint8_t request, const std::string& message,
                                   std::string_view input) {
  sandbox::Stream stream = TRY(channel_->Open(request, message));
  const Deadline deadline = After(kPatience);
  if (!input.empty()) {
    TRY(stream.Write(input, deadline));
    TRY(stream.CloseWrite());
  }
  for (std::string output;;) {
    const sandbox::Stream::Event event = TRY(stream.Read(deadline));
    if (event.kind == sandbox::Stream::Event::Kind::kOut) output += event.bytes;
    if (event.kind != sandbox::Stream::Event::Kind::kEnd) continue;
    if (request != protocol::kExec || sandbox::ExitStatus(event.ending) == 0) return output;
    return Fail(Fault::kLab, "a command failed in the baseline");
  }
}

Status PlainVm::Run(const std::string& script) {
  TRY(Ask(protocol::kExec, wire::Encode(sandbox::Shell(script, kPatience))));
  return {};
}

Status PlainVm::WarmUp() {
  for (const std::string& script : templates::WarmUpCommands()) TRY(Run(script));
  TRY(Ask(protocol::kFlush, ""));
  return {};
}

Status PlainVm::Save() {
  TRY(channel_->Quiesce(After(kPatience)));
  if (!std::exchange(negotiated_, true)) TRY(qmp_.Send("qmp_capabilities"));
  TRY(qmp_.Call("human-monitor-command", R"({"command-line":"savevm saved"})"));
  return channel_->Greet({}, {WallMillis()}, After(kPatience));
}

}  // namespace blastcell::bench

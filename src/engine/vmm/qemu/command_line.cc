#include "engine/vmm/qemu/command_line.h"

#include "engine/network/internet.h"
#include "engine/vmm/host_cpu.h"
#include "engine/vmm/qemu/boards.h"

namespace blastcell::vmm {
namespace {

std::string KernelArguments(const Board& board, const Kernel& kernel, bool with_kvm) {
  std::string arguments = Cat(board.kernel_arguments, " ", kCommonKernelArguments);
  if (board.arch == "x86_64" && !with_kvm) {
    // An emulated guest on a busy host cannot calibrate its clock, and its processor does not
    // speculate.
    arguments +=
        Cat(" tsc_early_khz=", TscKilohertz(), " tsc=reliable no_timer_check mitigations=off");
    // After CMPXCHG16B (feature 141), QEMU 7.2 can leave stray bits in the flags register, and the
    // kernel panics if an interrupt comes just then. Its allocator does without the instruction.
    arguments += " clearcpuid=141";
  }
  return Cat(arguments, " ", kernel.arguments);
}

std::string TcgAccelerator(const Machine& machine, bool boots) {
  // A booting kernel patches much of its code. QEMU 7.2 can keep the passing breakpoint of a patch
  // that another CPU's thread translates just then, and the kernel dies of it. So the CPUs take
  // turns in a boot, and run in parallel only after a restore, where races need them to.
  const bool take_turns = boots && machine.cpus > 1;
  return Cat("tcg,tb-size=", kTranslationCacheMb, take_turns ? ",thread=single" : "");
}

}  // namespace

Expected<std::vector<std::string>> QemuArguments(const Hardware& hardware,
                                                 const std::optional<Kernel>& kernel,
                                                 bool with_kvm) {
  const Machine& machine = hardware.machine;
  const Board& board = *TRY(FindBoard(machine));
  std::vector<std::string> all = {"-nodefaults", "-no-user-config", "-no-reboot"};
  const auto add = [&all](const char* option, const auto&... value) {
    all.emplace_back(option);
    all.push_back(Cat(value...));
  };
  add("-display", "none");
  // Merged pages would let one guest time what another holds.
  add("-machine", board.machine, ",memory-backend=ram,mem-merge=off,suppress-vmdesc=on");
  add("-accel", with_kvm ? "kvm" : TcgAccelerator(machine, kernel.has_value()));
  add("-cpu", with_kvm ? "host,vmx=off,svm=off" : board.cpu, board.cpu_looks);
  add("-smp", machine.cpus);
  add("-m", machine.memory_mb);
  add("-chardev", "socket,id=monitor,fd=", int{kMonitorFd});
  add("-mon", "chardev=monitor,mode=control");
  add("-chardev", "socket,id=console,fd=", int{kConsoleFd});
  add("-serial", "chardev:console");
  if (HasDisk(hardware)) add("-device", board.disk, ",drive=disk");
  if (hardware.tap >= 0) {
    add("-netdev", "tap,id=wire,fd=", int{kTapFd});
    add("-device", board.network, ",netdev=wire,mac=", network::kGuestMac);
  }
  if (machine.agent) {
    add("-chardev", "socket,id=agent,fd=", int{kAgentFd});
    add("-device", board.serial_bus);
    add("-device", "virtserialport,chardev=agent,nr=1");
  }
  if (kernel) {
    add("-kernel", kernel->image);
    if (!kernel->initrd.empty()) add("-initrd", kernel->initrd);
    add("-append", KernelArguments(board, *kernel, with_kvm));
  }
  all.insert(all.end(), board.extra.begin(), board.extra.end());
  return all;
}

}  // namespace blastcell::vmm

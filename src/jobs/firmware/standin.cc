#include "jobs/firmware/standin.h"

#include <fcntl.h>

#include "base/hash.h"
#include "base/install.h"
#include "base/text.h"
#include "engine/sandbox/guest.h"
#include "engine/templates/initrd.h"
#include "engine/vmm/qemu/nested.h"
#include "engine/vmm/qemu/qemu_vm.h"

namespace blastcell::firmware {
namespace {

constexpr uint32_t kMemoryMb = 256;  // All that a Malta board can map directly.

Expected<std::string> InitrdOf(const Path& init, const Path& kernel_part,
                               const templates::Files& files = {}) {
  const std::string program = TRY(ReadFile(init));
  return templates::MakeInitrd(program, TRY(templates::ReadModules(kernel_part / "modules")),
                               files);
}

}  // namespace

const std::vector<Processor>& Processors() {
  static const std::vector<Processor> processors = {
      {"mips", "mips", Endian::kBig, "mips", "malta", R"(\x00\x08)"},
      {"mipsel", "mips", Endian::kLittle, "mipsel", "malta", R"(\x08\x00)"},
      {"arm", "arm", Endian::kLittle, "arm", "virt", R"(\x28\x00)"},
      {"aarch64", "aarch64", Endian::kLittle, "aarch64", "virt", R"(\xb7\x00)"},
      {"powerpc", "powerpc", Endian::kBig, "powerpc", "g3beige", R"(\x00\x14)"},
      {"x86", "x86", Endian::kLittle, "x86_64", "microvm"},
      {"x86_64", "x86_64", Endian::kLittle, "x86_64", "microvm"}};
  return processors;
}

const Processor* FindProcessor(const RootFilesystem& rootfs) {
  for (const Processor& processor : Processors()) {
    if (rootfs.arch == processor.arch && rootfs.endian == processor.endian) return &processor;
  }
  return nullptr;
}

std::string WhyNoProcessor(const RootFilesystem& rootfs) {
  if (!rootfs.arch || !rootfs.endian) return "the image has no ELF program to run";
  return Cat("there is no stand-in kernel for ", codec::WordFor(*rootfs.endian), "-endian ",
             Printable(*rootfs.arch));
}

Expected<StandIn> StandIn::Fetch(const Processor& processor, Mode mode, const Progress& progress) {
  const vmm::Machine native = {.memory_mb = kMemoryMb};
  if (processor.target == native.arch) mode = Mode::kDirect;
  StandIn standin;
  standin.processor_ = processor;
  standin.machine_ = mode == Mode::kUserMode
                         ? native
                         : vmm::Machine{processor.target, processor.board, 1, kMemoryMb};
  TRY(vmm::FindQemu(standin.machine_));  // Before minutes go into a kernel.
  const std::string& target = standin.machine_.arch;
  standin.kernel_ = TRY(FetchPart(jobs::Part::kKernel, target, progress));
  standin.system_ = TRY(FetchPart(jobs::Part::kSystem, target, progress));
  standin.abi_ = standin.traced_abi_ = TRY(FetchPart(jobs::Part::kAbi, processor.name, progress));
  if (mode == Mode::kNested) {
    standin.outer_kernel_ = TRY(FetchPart(jobs::Part::kKernel, native.arch, progress));
  }
  if (mode == Mode::kUserMode) {
    standin.emulators_ = TRY(FetchPart(jobs::Part::kEmulators, target, progress));
    // The kernel sees the calls that the emulator makes on a program's behalf.
    standin.traced_abi_ = TRY(FetchPart(jobs::Part::kAbi, target, progress));
  }
  return standin;
}

Expected<std::string> StandIn::Initrd() const { return InitrdOf(system_ / "agent", kernel_); }

Expected<jobs::Guest> StandIn::Boot(const jobs::Context& context, jobs::GuestPlan plan) const {
  const TempFolder folder = TRY(TempFolder::Create(context.scratch));
  const Path initrd = folder.path() / "initrd";
  std::string content = TRY(Initrd());
  TRY(WriteFile(initrd, content));
  const bool nested = !outer_kernel_.empty();
  if (nested) {
    const templates::Files files = TRY(vmm::NestedFiles(machine_, {kernel(), initrd}));
    content = TRY(InitrdOf(Libexec("blastcell-outer-init"), outer_kernel_, files));
    TRY(WriteFile(initrd, content));
  }
  const Path& outer = nested ? outer_kernel_ : kernel_;
  sandbox::Lineage lineage = {.template_name = "firmware-" + machine_.arch,
                              .generation = system_.filename(),
                              .machine = nested ? vmm::OuterMachineFor(machine_) : machine_};
  lineage.kernel_release = TRY(ReadFile(outer / "release"));
  lineage.kernel = TRY(context.snapshots.AddFile(outer / "kernel"));
  lineage.initrd = TRY(context.snapshots.AddFile(initrd));
  const auto image = TRY(image::Image::FromRaw(disk(), context.snapshots.layer_folder()));
  jobs::Guest guest = TRY(jobs::BootGuest(context, lineage, image, std::move(plan)));
  if (!emulators_.empty()) {
    const Fd emulator = TRY(OpenFile(emulators_ / processor_.name, O_RDONLY));
    TRY(PutFile(*guest, {device::kEmulatorFile, 0755}, SourceFrom(emulator.get())));
  }
  return guest;
}

Status StandIn::Equip(device::Plan& plan, bool with_nvram) const {
  if (with_nvram) plan.nvram_library = TRY(ReadFile(abi_ / "libnvram.so"));
  if (!plan.nvram_front.name.empty()) {
    plan.nvram_front.value = TRY(ReadFile(abi_ / "libnvram-front.so"));
  }
  plan.syscalls = TRY(ReadFile(traced_abi_ / "syscalls"));
  if (!emulators_.empty()) {
    // With F the kernel opens the emulator at once, and so finds it from within the device's root.
    plan.binary_format =
        Cat(":device:M:18:", processor_.elf_machine, "::", device::kEmulatorFile, ":PF");
  }
  return {};
}

Expected<StandIn::Description> StandIn::Describe(const sandbox::Sandbox& guest) const {
  const bool nested = !outer_kernel_.empty();
  DeviceEnvironment device;
  device.Add(guest.Environment());
  if (nested) {
    device.microvm = Microvm{device.kernel.value_or(""), device.board.value_or(""),
                             device.memory_mb.value_or(0)};
    device.kernel = TRY(Release());
    device.arch = machine_.arch;
    device.board = machine_.board;
    device.memory_mb = kMemoryMb;
  }
  device.kernel_sha256 = TRY(Sha256OfFile(kernel()));
  if (!emulators_.empty()) {
    const std::string version = TRY(ReadFile(emulators_ / "version"));
    device.emulator = Emulator{"qemu-user-static", version};
    return Description{device, EmulatorPlace::kMicrovm};
  }
  if (!nested && device.hardware_isolation.value_or(false)) return Description{device};
  const auto emulator = TRY(vmm::DescribeEmulator(machine_));
  device.emulator = Emulator{emulator.program, emulator.version, emulator.machine, emulator.cpu};
  return Description{device, nested ? EmulatorPlace::kMicrovm : EmulatorPlace::kJail};
}

}  // namespace blastcell::firmware

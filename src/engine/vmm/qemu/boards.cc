#include "engine/vmm/qemu/boards.h"

#include "base/text.h"

namespace blastcell::vmm {
namespace {

// Every instruction set that TCG has, so that samples run. ERMS and FSRM are left out because they
// make programs copy with `rep movsb`, which TCG does a byte at a time.
constexpr char kEmulatedX86[] = "max,erms=off,fsrm=off,la57=off,mpx=off,pku=off,pks=off,svm=off";

// Old DHCP clients check the checksums that an offloading card would leave out.
constexpr char kPlainCard[] =
    ",guest_announce=off,csum=off,guest_csum=off,gso=off,guest_tso4=off,"
    "guest_tso6=off,guest_ecn=off,guest_ufo=off";

// A board for emulated firmware, with virtio on PCI or, for `virt`, mapped in memory.
Board StandIn(const std::string& arch, const std::string& machine, const char* program,
              const char* package, const char* cpu) {
  const std::string name = machine.substr(0, machine.find(','));
  const bool is_virt = name == "virt";
  // With 3 GiB for programs, modules lie just below the kernel.
  const uint64_t kernel_start = arch == "aarch64" ? 1ULL << 63
                                : name == "malta" ? 0x80000000
                                                  : 0xbf000000;
  const char* bus = is_virt ? "-device" : "-pci,vectors=0,romfile=";
  return {.arch = arch,
          .name = name,
          .program = Cat("qemu-system-", program),
          .package = Cat("qemu-system-", package),
          .machine = machine,
          .cpu = cpu,
          .disk = Cat("virtio-blk", bus),
          .network = Cat("virtio-net", bus, kPlainCard),
          .serial_bus = Cat("virtio-serial", bus, ",max_ports=2"),
          .kernel_arguments = Cat("console=", is_virt ? "ttyAMA0" : "ttyS0", " mitigations=off"),
          .kernel_start = kernel_start};
}

Board PowerMac() {
  // Its firmware would give the kernel a screen that is not there.
  Board board = StandIn("powerpc", "g3beige,graphics=off", "ppc", "ppc", "7400");
  board.rom = "openbios-ppc";
  board.loses_interrupts = true;
  return board;
}

// The deep tier: an office PC that does not call itself virtual. Only the agent's port is virtio.
Board OfficePc() {
  return {
      .arch = "x86_64",
      .name = "q35",
      .program = "qemu-system-x86_64",
      .package = "qemu-system-x86",
      .machine = "q35,hpet=off,smm=off,vmport=off,x-oem-id=DELL,x-oem-table-id=CBX3",
      .cpu = Cat(kEmulatedX86, ",vendor=GenuineIntel,family=6,model=158,stepping=10,3dnow=off,",
                 "3dnowext=off,sse4a=off,xlevel=0x80000008,",
                 "model-id=Intel(R) Core(TM) i5-8500 CPU @ 3.00GHz"),
      .disk = "ide-hd,bus=ide.0,model=Samsung SSD 860 EVO,serial=S3Z2NB0K482915D,ver=RVT04B6Q",
      .network = "e1000e,romfile=",
      .serial_bus = "virtio-serial-pci,max_ports=2",
      .kernel_arguments = "console=ttyS0 reboot=t tsc=reliable",
      .extra = {"-device", "nec-usb-xhci", "-smbios",
                "type=0,vendor=Dell Inc.,version=1.24.0,date=12/12/2022,release=1.24", "-smbios",
                Cat("type=1,manufacturer=Dell Inc.,product=OptiPlex 7060,version=Not Specified,",
                    "serial=7HQ2MV2,sku=085A,family=OptiPlex,",
                    "uuid=4c4c4544-0048-5110-8032-b7c04f4d5632"),
                "-smbios",
                "type=2,manufacturer=Dell Inc.,product=0C96W1,version=A02,serial=7HQ2MV2",
                "-smbios", "type=3,manufacturer=Dell Inc.,version=Not Specified,serial=7HQ2MV2",
                "-smbios", "type=4,manufacturer=Intel(R) Corporation,version=Intel(R) Core(TM) i5",
                "-smbios", "type=17,manufacturer=SK Hynix,part=HMA81GU6CJR8N-VK,speed=2666"},
      .cpu_looks = ",hypervisor=off,kvm=off,tcg-cpuid=off"};
}

const std::vector<Board>& Boards() {
  static const std::vector<Board> boards = {
      {.arch = "x86_64",
       .name = "microvm",
       .program = "qemu-system-x86_64",
       .package = "qemu-system-x86",
       // Without the old timers an idle guest wakes the host far less often.
       .machine = "microvm,acpi=on,pit=off,pic=off,rtc=off,ioapic2=off,auto-kernel-cmdline=off",
       .cpu = kEmulatedX86,
       .disk = "virtio-blk-device",
       .network = "virtio-net-device,guest_announce=off",
       .serial_bus = "virtio-serial-device,max_ports=2",
       .kernel_arguments = "console=ttyS0 reboot=t pci=off",
       .extra = {"-global", "virtio-mmio.force-legacy=false"}},
      OfficePc(),
      StandIn("mips", "malta", "mips", "mips", "24Kf"),
      StandIn("mipsel", "malta", "mipsel", "mips", "24Kf"),
      StandIn("arm", "virt,highmem=off", "arm", "arm", "cortex-a15"),
      StandIn("aarch64", "virt,highmem=off", "aarch64", "arm", "cortex-a53"),
      PowerMac(),
  };
  return boards;
}

}  // namespace

// As `info mtree` shows them: ram-below-4g ends early, and ram-above-4g has the rest.
std::vector<image::Gap> MemoryGaps(const Machine& machine) {
  constexpr uint64_t kGiB = 1 << 30;
  if (machine.board == "microvm") return {{3 * kGiB, 4 * kGiB}};
  if (machine.board == "q35" && machine.memory_mb >= 2816) return {{2 * kGiB, 4 * kGiB}};
  return {};
}

Expected<const Board*> FindBoard(const Machine& machine) {
  for (const Board& board : Boards()) {
    if (board.arch == machine.arch && board.name == machine.board) return &board;
  }
  return Fail(Fault::kBadInput, "there is no board ", Printable(machine.board), " for ",
              Printable(machine.arch));
}

}  // namespace blastcell::vmm

#include "vmm/qemu/boards.h"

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
Board StandIn(const std::string& arch, const std::string& name, const char* program,
              const char* package, const char* cpu) {
  const bool is_virt = name == "virt";
  const char* bus = is_virt ? "-device" : "-pci,vectors=0,romfile=";
  return {.arch = arch,
          .name = name,
          .program = Cat("qemu-system-", program),
          .package = Cat("qemu-system-", package),
          .machine = is_virt ? "virt,highmem=off" : name,
          .cpu = cpu,
          .disk = Cat("virtio-blk", bus),
          .network = Cat("virtio-net", bus, kPlainCard),
          .serial_bus = Cat("virtio-serial", bus, ",max_ports=2"),
          .kernel_arguments = Cat("console=", is_virt ? "ttyAMA0" : "ttyS0", " mitigations=off")};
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
      StandIn("mipsel", "malta", "mipsel", "mips", "24Kf"),
      StandIn("arm", "virt", "arm", "arm", "cortex-a15"),
  };
  return boards;
}

}  // namespace

Expected<const Board*> FindBoard(const Machine& machine) {
  for (const Board& board : Boards()) {
    if (board.arch == machine.arch && board.name == machine.board) return &board;
  }
  return Fail(Fault::kBadInput, "there is no board ", Printable(machine.board), " for ",
              Printable(machine.arch));
}

}  // namespace blastcell::vmm

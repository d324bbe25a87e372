#include "vmm/qemu/boards.h"

#include "base/text.h"

namespace blastcell::vmm {
namespace {

// Every instruction set that TCG has, so that samples run. ERMS and FSRM are left out because they
// make programs copy with `rep movsb`, which TCG does a byte at a time.
constexpr char kEmulatedX86[] = "max,erms=off,fsrm=off,la57=off,mpx=off,pku=off,pks=off,svm=off";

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

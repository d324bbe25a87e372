#include "engine/vmm/qemu/nested.h"

#include "base/process.h"
#include "base/text.h"
#include "engine/vmm/qemu/boards.h"
#include "engine/vmm/qemu/command_line.h"
#include "engine/vmm/qemu/qemu_vm.h"

namespace blastcell::vmm {
namespace {

constexpr char kRoms[] = "/usr/share/qemu";
constexpr size_t kMaxFileBytes = 256 << 20;
constexpr uint32_t kEmulatorMb = 256;  // Its files, its own memory, and the kernel under it.

// The program, its loader and its libraries.
Expected<std::vector<std::string>> PartsOf(const Path& program) {
  std::vector<std::string> parts = {program};
  for (const std::string& line : Split(TRY(RunTool({{"ldd", program}}, After(60s))), '\n')) {
    const size_t start = line.find('/');
    if (start != std::string::npos) parts.push_back(line.substr(start, line.rfind(" (") - start));
  }
  return parts;
}

}  // namespace

Expected<std::map<std::string, std::string>> NestedFiles(const Machine& machine,
                                                         const Kernel& kernel) {
  const Path program = TRY(FindQemu(machine));
  std::vector<std::string> parts = TRY(PartsOf(program));
  const std::string rom = TRY(FindBoard(machine))->rom;
  if (!rom.empty()) parts.push_back(Path(kRoms) / rom);
  std::map<std::string, std::string> files;
  for (const std::string& part : parts) files[part] = TRY(ReadFile(part, kMaxFileBytes));

  const Kernel inside = {"/emulator/kernel", "/emulator/initrd", kernel.arguments};
  files[inside.image] = TRY(ReadFile(kernel.image, kMaxFileBytes));
  files[inside.initrd] = TRY(ReadFile(kernel.initrd, kMaxFileBytes));
  const auto any_disk = std::make_shared<image::WritableImage>(image::Image(image::kPage), Path());
  std::vector<std::string> argv = TRY(QemuArguments({machine, any_disk, kTapFd}, inside, false));
  argv.insert(argv.begin(), program);
  argv.insert(argv.end(), {"-L", kRoms, "-object",
                           Cat("memory-backend-ram,id=ram,size=", machine.memory_mb, "M"), "-drive",
                           "if=none,id=disk,format=raw,cache=none,file=/dev/vda"});
  files[kNestedCommandFile] = Join(argv, "\n");
  return files;
}

Machine OuterMachineFor(const Machine& machine) {
  return {
      .cpus = machine.cpus,
      .memory_mb = static_cast<uint32_t>(machine.memory_mb + kTranslationCacheMb + kEmulatorMb)};
}

Expected<Emulator> DescribeEmulator(const Machine& machine) {
  const Board& board = *TRY(FindBoard(machine));
  const std::string version = TRY(QemuVersion(machine));
  return Emulator{board.program, version, board.machine, board.cpu};
}

}  // namespace blastcell::vmm

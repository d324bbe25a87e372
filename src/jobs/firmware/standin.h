#pragma once
#include <string>

#include "jobs/firmware/report.h"
#include "jobs/guest.h"
#include "jobs/standin_parts.h"
#include "protocol/device.h"

namespace blastcell::firmware {

// A kind of program that the lab can run.
struct Processor {
  std::string name;  // For `firmware fetch`.
  std::string arch;  // As in a report's `rootfs`.
  Endian endian = Endian::kLittle;
  std::string target;  // The machine's architecture, and that of the stand-in's own programs.
  std::string board;
  std::string elf_machine;  // The header's two bytes, as binfmt_misc spells them.
};
const std::vector<Processor>& Processors();
// The one that runs a root filesystem's programs, or nullptr, which WhyNoProcessor explains.
const Processor* FindProcessor(const RootFilesystem& rootfs);
std::string WhyNoProcessor(const RootFilesystem& rootfs);

// What takes the place of a device's board and kernel: a machine, a kernel for it, and a small
// system (guest/firmware/device) that runs the firmware's own root filesystem.
class StandIn {
 public:
  enum class Mode {
    kDirect,    // The machine is the sandbox.
    kNested,    // A foreign machine's emulator runs in a microVM, which is the sandbox.
    kUserMode,  // The machine is a microVM, in which each foreign program is emulated by itself.
  };
  // For a report's environment.
  struct Description {
    DeviceEnvironment device;
    std::optional<EmulatorPlace> emulator_runs_in;
  };

  static Expected<StandIn> Fetch(const Processor& processor, Mode mode, const Progress& progress);

  // Returns once the agent answers, and the system has all but the device's own files.
  Expected<jobs::Guest> Boot(const jobs::Context& context, jobs::GuestPlan plan) const;
  // Fills in the parts of a plan that depend on the processor.
  Status Equip(device::Plan& plan, bool with_nvram) const;
  // For a guest from Boot.
  [[nodiscard]] Expected<Description> Describe(const sandbox::Sandbox& guest) const;

  [[nodiscard]] Expected<std::string> Release() const { return ReadFile(kernel_ / "release"); }

  // For whoever boots it without a lab.
  [[nodiscard]] const vmm::Machine& machine() const { return machine_; }
  [[nodiscard]] Path kernel() const { return kernel_ / "kernel"; }
  [[nodiscard]] Path disk() const { return system_ / "disk"; }
  [[nodiscard]] Expected<std::string> Initrd() const;

 private:
  Processor processor_;
  vmm::Machine machine_;
  // Folders from FetchPart. The last two are empty unless the mode needs them.
  Path kernel_, system_, abi_, traced_abi_, outer_kernel_, emulators_;
};

}  // namespace blastcell::firmware

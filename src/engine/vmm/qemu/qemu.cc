#include "base/install.h"
#include "base/text.h"
#include "engine/vmm/host_cpu.h"
#include "engine/vmm/qemu/boards.h"
#include "engine/vmm/qemu/qemu_vm.h"
#include "engine/vmm/qemu/shim/protocol.h"

namespace blastcell::vmm {
namespace {

constexpr uint32_t kMaxCpus = 32;
constexpr uint32_t kMinMemoryMb = 16;
constexpr uint32_t kMaxMemoryMb = 256 << 10;

// The shim calls QEMU's internals, which may change with any release.
bool ShimKnows(const std::string& version) {
  return version.starts_with("7.2.") || version.starts_with("10.0.");
}

class Qemu final : public Backend {
 public:
  explicit Qemu(Identity identity) : identity_(std::move(identity)) {}
  [[nodiscard]] const Identity& identity() const override { return identity_; }
  Expected<std::unique_ptr<Vm>> Start(const Hardware& hardware,
                                      const std::optional<Kernel>& kernel) override {
    return StartQemu(hardware, kernel, identity_.hardware_isolation);
  }

 private:
  Identity identity_;
};

}  // namespace

Expected<std::string> QemuVersion(const Machine& machine) {
  const Path program = TRY(FindQemu(machine));
  const std::string banner = TRY(RunTool({{program, "--version"}}, After(60s)));
  const std::vector<std::string> words = Split(banner.substr(0, banner.find('\n')), ' ');
  if (words.size() < 4 || words[2] != "version") {
    return Fail(Fault::kLab, program, " does not say its version");
  }
  return words[3];
}

Expected<std::unique_ptr<Backend>> OpenQemu(bool with_kvm) {
  if (with_kvm) TRY(CheckKvmAccess());
  const std::string version = TRY(QemuVersion(Machine()));
  return std::make_unique<Qemu>(Identity{.name = with_kvm ? "qemu-kvm" : "qemu-tcg",
                                         .version = version,
                                         .hardware_isolation = with_kvm,
                                         .cpu_features = CpuFeatures(with_kvm),
                                         .rewinds = !with_kvm && ShimKnows(version)});
}

Status CheckRewind() {
  const std::string version = TRY(QemuVersion(Machine()));
  if (!ShimKnows(version)) {
    return Fail(Fault::kConflict, "that needs QEMU 7.2 or 10.0, and this is ", Printable(version));
  }
  const Path program = TRY(FindQemu(Machine()));
  const ProcessSpec probe = {
      .argv = {program, "--version"},
      .env = {Cat("LD_PRELOAD=", Libexec(kShimLibrary)), Cat(shim::kProbeVariable, "=1")}};
  const std::string missing = TRY(RunTool(probe, After(60s)));
  if (missing.empty()) return {};
  return Fail(Fault::kConflict, "this QEMU does not export ", Printable(missing.substr(0, 200)));
}

Status Validate(const Machine& machine) {
  TRY(FindBoard(machine));
  if (machine.cpus < 1 || machine.cpus > kMaxCpus) {
    return Fail(Fault::kBadInput, "a machine has 1 to ", kMaxCpus, " processors");
  }
  if (machine.memory_mb < kMinMemoryMb || machine.memory_mb > kMaxMemoryMb) {
    return Fail(Fault::kBadInput, "a machine has ", kMinMemoryMb, " to ", kMaxMemoryMb,
                " MiB of memory");
  }
  return {};
}

}  // namespace blastcell::vmm

#include <array>
#include <cstdio>

#include "base/install.h"
#include "base/text.h"
#include "engine/vmm/firecracker/firecracker_vm.h"
#include "engine/vmm/host_cpu.h"

namespace blastcell::vmm {
namespace {

using Version = std::array<int, 3>;

// 1.12 is the first that boots by PVH. 1.14.4 and 1.15.1 fix a guest's way to exhaust the host's
// memory and a jump of the guest's monotonic clock on restore. In 1.16.0, vsock can hang after a
// restore.
bool HasKnownFaults(const Version& version) {
  return version < Version{1, 14, 4} || version == Version{1, 15, 0} ||
         version == Version{1, 16, 0};
}

class Firecracker final : public Backend {
 public:
  Firecracker(Path program, Identity identity, std::shared_ptr<FileServer> files)
      : program_(std::move(program)), identity_(std::move(identity)), files_(std::move(files)) {}
  [[nodiscard]] const Identity& identity() const override { return identity_; }
  Expected<std::unique_ptr<Vm>> Start(const Hardware& hardware,
                                      const std::optional<Kernel>& kernel) override {
    return StartFirecracker(program_, *files_, hardware, kernel);
  }

 private:
  Path program_;
  Identity identity_;
  std::shared_ptr<FileServer> files_;
};

}  // namespace

Expected<std::string> FirecrackerVersion(const Path& program) {
  const std::string banner = TRY(RunTool({{program, "--version"}}, After(60s)));
  Version version{};
  if (std::sscanf(banner.c_str(), "Firecracker v%4d.%4d.%4d", version.data(), &version[1],
                  &version[2]) != 3) {
    return Fail(Fault::kLab, program, " is not Firecracker");
  }
  std::string text = Cat(version[0], ".", version[1], ".", version[2]);
  if (HasKnownFaults(version)) {
    return Fail(Fault::kLab, "release ", text, " has known faults; use ", kAdvisedFirecracker,
                " or later");
  }
  return text;
}

Expected<Path> FindFirecracker(const std::string& configured) {
  if (configured.empty()) return FindProgram("firecracker");
  if (!Exists(configured)) {
    return Fail(Fault::kLab, "BLASTCELL_FIRECRACKER names ", configured, ", which does not exist");
  }
  return std::filesystem::absolute(configured);
}

Expected<std::unique_ptr<Backend>> OpenFirecracker(const std::string& configured) {
  TRY(CheckKvmAccess());
  Path program = TRY(FindFirecracker(configured));
  const std::string version = TRY(FirecrackerVersion(program));
  std::shared_ptr<FileServer> files = TRY(FileServer::Start());
  Identity identity{"firecracker", version, true, CpuFeatures(true), true};
  // Its docs/snapshotting/versioning.md: what KVM's saved state means may change with the kernel.
  identity.cpu_features.push_back(KernelSeriesFeature());
  return std::make_unique<Firecracker>(std::move(program), std::move(identity), std::move(files));
}

}  // namespace blastcell::vmm

#include "engine/sandbox/backends.h"

#include <sys/socket.h>

#include "base/steady_clock.h"
#include "base/text.h"
#include "codec/codec.h"
#include "engine/vmm/host_cpu.h"

namespace blastcell::sandbox {
namespace {

// Some hosts open /dev/kvm and then cannot run a kernel. With no disk, a kernel that works gets
// to the very end of its start-up and panics for want of a root.
Status BootProbe(vmm::Backend& backend, const Path& kernel, Millis silence) {
  auto [console, theirs] = TRY(SocketPair(SOCK_STREAM));
  const vmm::Hardware hardware{.machine = {.memory_mb = 256, .agent = false},
                               .console = theirs.get()};
  const auto vm =
      TRY(backend.Start(hardware, vmm::Kernel{kernel, {}, "earlyprintk=ttyS0 loglevel=7"}));
  theirs.Reset();
  std::string output;
  char chunk[4096];
  for (const Deadline limit = After(6 * silence); output.size() < (1 << 20) && Now() < limit;) {
    const size_t count = ReadSome(console.get(), chunk, After(silence)).value_or(0);
    if (count == 0) break;
    output.append(chunk, count);
    if (output.find("Unable to mount root fs") != std::string::npos) return {};
  }
  const std::string cause = vm->jail().Wait(After(200ms)) ? vm->CauseOfDeath() : "";
  return Fail(Fault::kLab, "a kernel did not boot on it", cause.empty() ? "" : ": ", cause);
}

// Why each probe failed, or nothing; and under "boot", for which start of the host that holds.
using Probes = std::map<std::string, std::string>;

Probes ReadProbes(const Path& home) {
  Probes probes =
      codec::Decode<Probes>(ReadFile(ProbeCache(home)).value_or(""), "probes").value_or(Probes());
  return probes["boot"] == BootId() ? probes : Probes{{"boot", BootId()}};
}

// If this fails, the probe is only repeated.
void NoteProbe(const Path& home, const std::string& key, const std::string& problem) {
  Probes probes = ReadProbes(home);
  probes[key] = problem;
  (void)ReplaceFile(ProbeCache(home), codec::Encode(probes, 2));
}

// The outcome holds until the host restarts or the VMM changes. The outer error is a missing
// kernel.
Expected<Status> CachedProbe(vmm::Backend& backend, const Path& kernel,
                             const LabSettings& settings) {
  Probes probes = ReadProbes(settings.home);
  const std::string key = Cat(backend.identity().name, " ", backend.identity().version);
  if (!probes.contains(key)) {
    if (kernel.empty()) return Fail(Fault::kConflict, "no back end has been chosen yet");
    const Status booted = BootProbe(backend, kernel, settings.probe_silence);
    NoteProbe(settings.home, key, probes[key] = booted ? "" : booted.error().message);
  }
  const std::string& problem = probes[key];
  return Expected<Status>(tl::in_place, problem.empty() ? Status() : Fail(Fault::kLab, problem));
}

int64_t HostStartedAt() {
  timespec uptime{};
  clock_gettime(CLOCK_BOOTTIME, &uptime);
  return WallMillis() - uptime.tv_sec * 1000;
}

bool IsNative(const vmm::Machine& machine) {
  return machine.arch == vmm::Machine().arch && machine.board == vmm::Machine().board;
}

}  // namespace

Path ProbeCache(const Path& home) { return home / "probes.json"; }

std::string DescribeIsolation(const vmm::Identity& backend) {
  return backend.hardware_isolation ? "hardware virtualisation (KVM), with the VMM in a jail"
                                    : "the jail alone: QEMU's makers do not count its emulator "
                                      "(TCG) as a security boundary";
}

Status Backends::ChooseOnce(const Path& probe_kernel) {
  if (chosen_) return {};
  reasons_.clear();
  if (settings_.accel == "tcg") {
    reasons_.emplace_back("KVM: BLASTCELL_ACCEL is tcg");
  } else {
    for (const std::string_view name : {"Firecracker", "QEMU with KVM"}) {
      auto backend =
          name == "Firecracker" ? vmm::OpenFirecracker(settings_.firecracker) : vmm::OpenQemu(true);
      Status usable = backend.map([](const auto&) {});
      if (usable) usable = TRY(CachedProbe(**backend, probe_kernel, settings_));
      if (usable) {
        chosen_ = std::move(*backend);
        return {};
      }
      reasons_.push_back(Cat(name, ": ", usable.error().message));
    }
  }
  if (settings_.accel == "kvm" || settings_.require_kvm) {
    return Fail(Fault::kLab, "hardware isolation is required, and there is none (",
                Join(reasons_, "; "), ")");
  }
  chosen_ = TRY(vmm::OpenQemu(false));
  return {};
}

Expected<Platform> Backends::Choose(const Path& probe_kernel) {
  const std::lock_guard lock(mutex_);
  TRY(ChooseOnce(probe_kernel));
  const vmm::Identity& identity = chosen_->identity();
  return Platform{identity.name, identity.version, identity.hardware_isolation,
                  DescribeIsolation(identity), reasons_};
}

Expected<vmm::Backend*> Backends::For(const vmm::Machine& machine, const Path& probe_kernel) {
  TRY(vmm::Validate(machine));
  const std::lock_guard lock(mutex_);
  if (machine.arch == vmm::Machine().arch) {
    TRY(ChooseOnce(probe_kernel));
    if (IsNative(machine) || chosen_->identity().name != "firecracker") return chosen_.get();
    if (!qemu_with_kvm_) qemu_with_kvm_ = TRY(vmm::OpenQemu(true));
    return qemu_with_kvm_.get();
  }
  if (settings_.require_kvm) {
    return Fail(Fault::kConflict, "hardware isolation is required, and a ", machine.board,
                " machine for ", machine.arch, " can only be emulated");
  }
  if (!emulator_) emulator_ = TRY(vmm::OpenQemu(false));
  return emulator_.get();
}

Status Backends::Fits(const SnapshotInfo& snapshot, const Path& probe_kernel) {
  const vmm::Identity& ours = TRY(For(snapshot.lineage.machine, probe_kernel))->identity();
  const auto series = [](const std::string& version) {
    return version.substr(0, version.rfind('.'));
  };
  // Neither VMM promises that a saved microVM loads in another release series.
  if (snapshot.backend != ours.name || series(snapshot.backend_version) != series(ours.version)) {
    return Fail(Fault::kConflict, "snapshot ", snapshot.id, " was taken on ",
                Printable(snapshot.backend), " ", Printable(snapshot.backend_version),
                ", and this host runs ", ours.name, " ", ours.version);
  }
  {
    const std::lock_guard lock(mutex_);
    if (const auto found = unrestorable_.find(snapshot.id); found != unrestorable_.end()) {
      return Fail(Fault::kConflict, "snapshot ", snapshot.id,
                  " could not be restored: ", found->second);
    }
  }
  if (snapshot.lineage.machine.arch != vmm::Machine().arch) return {};
  const Status offered = vmm::CheckCpuFeatures(snapshot.cpu_features, ours.cpu_features);
  if (!offered) return Within(Cat("snapshot ", snapshot.id, " cannot run here"), offered.error());
  return {};
}

void Backends::NoteFailedRestore(const SnapshotInfo& snapshot, const std::string& cause) {
  const std::lock_guard lock(mutex_);
  doubts_[snapshot.id] = cause;
}

void Backends::ProbeRestore(const SnapshotInfo& snapshot, const std::function<bool()>& restore) {
  const auto backend = For(snapshot.lineage.machine, {});
  if (!backend) return;
  const std::string& version = (*backend)->identity().version;
  const std::string key = Cat(snapshot.id, " ", version);
  const bool is_new = snapshot.created_at > HostStartedAt() && snapshot.backend_version == version;
  std::unique_lock lock(mutex_);
  const bool doubted = doubts_.erase(snapshot.id) > 0;
  if (!doubted && (is_new || ReadProbes(settings_.home).contains(key))) return;
  lock.unlock();
  const bool restored = restore();
  lock.lock();
  if (restored) return NoteProbe(settings_.home, key, "");
  if (auto doubt = doubts_.extract(snapshot.id)) unrestorable_.insert(std::move(doubt));
}

}  // namespace blastcell::sandbox

#include "cli/doctor/checkup.h"

#include <sys/statvfs.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>

#include "base/install.h"
#include "base/text.h"
#include "cli/doctor/rights.h"
#include "engine/jail/devices.h"
#include "engine/sandbox/backends.h"
#include "engine/sandbox/manifest.h"
#include "engine/sandbox/state_folder.h"
#include "engine/templates/downloads.h"
#include "engine/templates/records.h"
#include "engine/vmm/host_cpu.h"
#include "engine/vmm/qemu/qemu_vm.h"

namespace blastcell::cli {
namespace {

constexpr uint64_t kRoomForBase = uint64_t{2} << 30;

HostCheck Judge(const char* name, const Expected<std::string>& outcome, const std::string& fix,
                Level otherwise = Level::kProblem) {
  if (outcome) return {name, Level::kOk, *outcome};
  return {name, otherwise, outcome.error().message, fix};
}

HostCheck CheckStateFolder(const sandbox::LabSettings& settings) {
  const auto usable = [&]() -> Expected<std::string> {
    TRY(sandbox::CheckStoreIsThere(settings.home));
    TRY(MakeFolders(settings.home / "scratch"));
    TRY(UnnamedFile(settings.home));
    struct statvfs disk {};
    statvfs(settings.home.c_str(), &disk);
    const uint64_t room = disk.f_bavail * disk.f_frsize;
    const std::string detail = Cat(settings.home, ", ", FormatSize(room), " free");
    const uint64_t needed =
        settings.spare_disk_bytes + (Exists(settings.home / "store.db") ? 0 : kRoomForBase);
    if (room < needed)
      return Fail(Fault::kNoSpace, detail, ", and ", FormatSize(needed), " is needed");
    return detail;
  };
  return Judge("state folder", usable(),
               "run `blastcell gc`, or set BLASTCELL_HOME to a folder on a local disk with room");
}

HostCheck CheckTools() {
  std::vector<std::string> missing;
  for (const auto& [program, package] : {std::pair{"mmdebstrap", "mmdebstrap"},
                                         {"mke2fs", "e2fsprogs"},
                                         {"fakeroot", "fakeroot"},
                                         {"depmod", "kmod"},
                                         {"zstd", "zstd"},
                                         {"xz", "xz-utils"}}) {
    if (!FindProgram(program)) missing.emplace_back(package);
  }
  if (missing.empty()) return {"template tools", Level::kOk, "installed"};
  return {"template tools", Level::kWarning, "no template can be made from Debian's packages",
          "sudo apt-get install " + Join(missing, " ")};
}

HostCheck CheckJail(const std::vector<HostCheck>& rights) {
  const auto works = []() -> Expected<std::string> {
    const Path program = TRY(FindProgram("true"));
    const jail::Jail jail = TRY(jail::Jail::Start({.program = program}, {}));
    if (TRY(jail.Wait(After(60s))) != 0) return Fail(Fault::kLab, "a program failed in it");
    return Cat("namespaces and seccomp, as user ", jail::JailUser());
  };
  return Judge("jail", works(), HowToAllowJails(HasProblem(rights)));
}

HostCheck CheckLimits() {
  if (jail::InContainer()) return {"limits", Level::kOk, "rlimits, and those of the container"};
  if (!ReadFile("/proc/self/cgroup").value_or("").starts_with("0::/")) {
    return {"limits", Level::kWarning, "rlimits only: the host does not use cgroup v2",
            "boot it with systemd.unified_cgroup_hierarchy=1"};
  }
  return {"limits", Level::kOk,
          Cat("rlimits, and cgroups too for a server started with `systemd-run ",
              geteuid() == 0 ? "" : "--user ", "--scope -p Delegate=yes blastcell serve`")};
}

HostCheck CheckNetwork(const sandbox::LabSettings& settings, const HostCheck& jail) {
  const auto works = [&]() -> Expected<std::string> {
    const TempFolder folder = TRY(TempFolder::Create(settings.home / "scratch"));
    const auto internet =
        TRY(network::Internet::Open(folder.path() / "ca", folder.path(), settings.egress));
    const auto link = TRY(internet->Prepare());
    TRY(link->Start({}));
    return "a namespace with no uplink, and a fake internet";
  };
  return Judge("network", works(),
               !jail::CheckDevice("/dev/net/tun") ? HowToGet("/dev/net/tun")
               : jail.status != Level::kOk        ? "mend the jail first"
                                                  : Cat(jail::InContainer() ? "on the host: " : "",
                                                 "sudo modprobe -a tun nf_tables nft_tproxy"));
}

HostCheck CheckSnapshotting() {
  // Yama's scope 2 still lets the owner of a user namespace look into it.
  const bool forbidden = ReadFile("/proc/sys/kernel/yama/ptrace_scope").value_or("") == "3\n";
  if (!forbidden) return {"snapshots", Level::kOk, "the server may read its guests' memory"};
  return {"snapshots", Level::kProblem,
          "kernel.yama.ptrace_scope is 3, so QEMU's memory cannot be read",
          "set kernel.yama.ptrace_scope to 2 or less, and restart the host"};
}

// The checksum is the one that its makers publish beside each archive.
std::string HowToGetFirecracker() {
  const std::string release = Cat("v", vmm::kAdvisedFirecracker);
  const std::string name = Cat("firecracker-", release, "-x86_64");
  return Cat(
      "curl -fL --remote-name-all "
      "https://github.com/firecracker-microvm/firecracker/releases/download/",
      release, "/", name, ".tgz{,.sha256.txt}\n", "sha256sum -c ", name,
      ".tgz.sha256.txt && tar xf ", name, ".tgz\n", "export BLASTCELL_FIRECRACKER=$PWD/release-",
      release, "-x86_64/", name);
}

HostCheck CheckFirecracker(const sandbox::LabSettings& settings) {
  const auto supported = [&]() -> Expected<std::string> {
    std::string version =
        TRY(vmm::FirecrackerVersion(TRY(vmm::FindFirecracker(settings.firecracker))));
    if (strverscmp(version.c_str(), vmm::kAdvisedFirecracker) >= 0) return version;
    return Fail(Fault::kLab, "release ", version, " works, but gets no more security fixes");
  };
  return Judge("firecracker", supported(), HowToGetFirecracker(), Level::kWarning);
}

void CheckBackend(const sandbox::LabSettings& settings, const Progress& progress,
                  Checkup& checkup) {
  const bool has_kvm = settings.accel != "tcg" && vmm::CheckKvmAccess();
  sandbox::Backends backends(settings);
  const auto platform = [&]() -> Expected<sandbox::Platform> {
    if (!has_kvm) return backends.Choose({});
    const Path kernel = TRY(templates::DebianKernel(templates::kBaseKernel, progress));
    progress("booting a kernel, to see whether KVM works");
    RemoveTree(sandbox::ProbeCache(settings.home));
    return backends.Choose(kernel / "vmlinux");
  }();
  if (!platform) {
    checkup.checks.push_back({"back end", Level::kProblem, platform.error().message,
                              "mend that, or allow emulation with BLASTCELL_ACCEL=auto"});
    return;
  }
  checkup.platform = *platform;
  std::string detail = Cat(platform->backend, " ", platform->version);
  for (const std::string& reason : platform->reasons) detail += "\nnot " + reason;
  checkup.checks.push_back({"back end", Level::kOk, detail});
  checkup.checks.push_back(
      {"isolation", platform->hardware_isolation ? Level::kOk : Level::kWarning,
       platform->isolation,
       platform->hardware_isolation ? "" : "for real malware, use a host where KVM works"});
  if (!platform->hardware_isolation) {
    const Status rewinds =
        settings.rewind ? vmm::CheckRewind() : Fail(Fault::kConflict, "BLASTCELL_REWIND is 0");
    checkup.checks.push_back({"rewind", rewinds ? Level::kOk : Level::kWarning,
                              rewinds ? "cases and attempts keep the emulator's translated code"
                                      : "each case and attempt gets a new VMM, which is slower: " +
                                            rewinds.error().message});
  }
  checkup.checks.push_back(CheckFirecracker(settings));

  if (!Exists(settings.home / "store.db")) return;
  const auto stale = [&]() -> Expected<std::string> {
    const auto store = TRY(sandbox::OpenStore(settings.home));
    const auto records = TRY(store::ReadAll<templates::TemplateRecord>(*store));
    for (const templates::TemplateRecord& record : records) {
      const auto manifest = TRY(store::Read<sandbox::Manifest>(*store, record.generation));
      const Status fits = backends.Fits(manifest.Info(), {});
      if (!fits) return Within(record.name, fits.error());
    }
    return Cat(records.size(), " baked, and all fit the back end");
  };
  checkup.checks.push_back(
      Judge("templates", stale(),
            "at its next use a built-in one is baked again, and your own is booted from its disk",
            Level::kWarning));
}

}  // namespace

bool HasProblem(const std::vector<HostCheck>& checks) {
  return std::ranges::count(checks, Level::kProblem, &HostCheck::status) > 0;
}

Checkup CheckHost(const sandbox::LabSettings& settings, const Progress& progress) {
  Checkup checkup;
  const std::vector<HostCheck> rights = CheckRights();
  const HostCheck jail = CheckJail(rights);
  checkup.checks = {
      CheckStateFolder(settings),
      Judge("qemu", vmm::FindQemu({}).map([](const Path& path) { return path.native(); }),
            "sudo apt-get install qemu-system-x86"),
      CheckTools()};
  std::ranges::copy(rights, std::back_inserter(checkup.checks));
  checkup.checks.insert(checkup.checks.end(),
                        {jail, CheckLimits(), CheckNetwork(settings, jail), CheckSnapshotting()});
  if (!HasProblem(checkup.checks)) CheckBackend(settings, progress, checkup);
  return checkup;
}

}  // namespace blastcell::cli

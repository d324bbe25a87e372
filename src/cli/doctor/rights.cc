#include "cli/doctor/rights.h"

#include <linux/capability.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/install.h"
#include "base/text.h"
#include "base/user_namespace.h"
#include "engine/jail/devices.h"

namespace blastcell::cli {
namespace {

// Each call's first argument is one that the kernel refuses or that does nothing, so that only a
// filter answers EPERM or ENOSYS. But the kernel asks for a privilege first in some.
struct Probe {
  std::string_view name;
  long number;
  long argument;
  bool privileged = false;
};
constexpr long kNowhere = 1;  // As an address.
constexpr Probe kProbes[] = {{"clone", SYS_clone, CLONE_NEWUSER | CLONE_FS},
                             {"unshare", SYS_unshare, 0},
                             {"setns", SYS_setns, -1},
                             {"mount", SYS_mount, kNowhere},
                             {"umount2", SYS_umount2, kNowhere},
                             {"open_tree", SYS_open_tree, -1},
                             {"mount_setattr", SYS_mount_setattr, -1},
                             {"move_mount", SYS_move_mount, -1, true},
                             {"pivot_root", SYS_pivot_root, kNowhere, true},
                             {"sethostname", SYS_sethostname, kNowhere, true},
                             {"process_vm_readv", SYS_process_vm_readv, 0}};

Expected<std::vector<std::string>> DeniedCalls() {
  auto [from_child, to_us] = TRY(Pipe());
  const pid_t child = fork();
  if (child < 0) return FailErrno("fork");
  if (child == 0) {
    const bool privileged = unshare(CLONE_NEWUSER) == 0 && unshare(CLONE_NEWNS | CLONE_NEWUTS) == 0;
    for (const Probe& probe : kProbes) {
      if (probe.privileged && !privileged) continue;
      if (syscall(probe.number, probe.argument, -1L, -1L, -1L, -1L, -1L) < 0 &&
          (errno == EPERM || errno == ENOSYS)) {
        (void)WriteAll(to_us.get(), probe.name);
        (void)WriteAll(to_us.get(), " ");
      }
    }
    _exit(0);
  }
  to_us.Reset();
  const auto said = ReadToEnd(from_child.get(), 1024, After(60s));
  waitpid(child, nullptr, 0);
  if (!said) return Failure(said.error());
  std::vector<std::string> names = Split(*said, ' ');
  std::erase(names, "");
  return names;
}

HostCheck CheckSystemCalls() {
  const auto denied = DeniedCalls();
  if (!denied) return {"system calls", Level::kWarning, denied.error().message};
  if (denied->empty()) return {"system calls", Level::kOk, "the seccomp filter lets jails be made"};
  return {"system calls", Level::kProblem, "a seccomp filter denies " + Join(*denied, ", "),
          jail::InContainer() ? "start the container with `--security-opt seccomp=seccomp.json`, "
                                "which comes with the image"
                              : "take them out of the filter, such as a unit's SystemCallFilter"};
}

// Root needs these to run jails as another user, and to read a VMM's memory map.
HostCheck CheckCapabilities() {
  std::vector<std::string> missing;
  for (const auto& [capability, name] : {std::pair{CAP_SETUID, "SETUID"},
                                         {CAP_SETGID, "SETGID"},
                                         {CAP_SETFCAP, "SETFCAP"},
                                         {CAP_DAC_OVERRIDE, "DAC_OVERRIDE"}}) {
    if (!HasCapability(capability)) missing.emplace_back(name);
  }
  if (missing.empty()) return {"capabilities", Level::kOk, "root can run jails as nobody"};
  return {"capabilities", Level::kProblem, "root lacks " + Join(missing, ", "),
          "run as an ordinary user, who needs none, or add them, as with `--cap-add`"};
}

std::string Setting(const char* path) { return std::string(Trim(ReadFile(path).value_or(""))); }

}  // namespace

std::vector<HostCheck> CheckRights() {
  std::vector<HostCheck> checks;
  if (CanBecomeNobody()) checks.push_back(CheckCapabilities());
  if (prctl(PR_GET_SECCOMP) > 0) checks.push_back(CheckSystemCalls());
  if (!jail::InContainer()) return checks;
  for (const auto& [device, level, without] :
       {std::tuple{"/dev/net/tun", Level::kProblem, "guests have no network device"},
        {"/dev/kvm", Level::kWarning, "guests are emulated"},
        {"/dev/fuse", Level::kWarning, "there is no Firecracker, and a worker cannot stream"}}) {
    const Status opens = jail::CheckDevice(device);
    checks.push_back(opens ? HostCheck{device, Level::kOk, "it opens"}
                           : HostCheck{device, level, Cat(opens.error().message, ", so ", without),
                                       HowToGet(device)});
  }
  return checks;
}

std::string HowToAllowJails(bool lacks_rights) {
  std::vector<std::string> steps;
  if (lacks_rights) steps.emplace_back("mend the problems above");
  const char* where = jail::InContainer() ? "on the host: " : "";
  for (const auto& [setting, good] : {std::pair{"kernel/unprivileged_userns_clone", "1"},
                                      {"user/max_user_namespaces", "15000"}}) {
    if (Setting(Cat("/proc/sys/", setting).c_str()) != "0") continue;
    steps.push_back(Cat(where, "echo ", setting, "=", good,
                        " | sudo tee -a /etc/sysctl.d/60-blastcell.conf; sudo sysctl --system"));
  }
  const std::string label = Setting("/proc/self/attr/current");
  const bool restricted = Setting("/proc/sys/kernel/apparmor_restrict_unprivileged_userns") == "1";
  if (label.find(":container_t:") != std::string::npos) {
    steps.emplace_back("for SELinux, start the container with `--security-opt label=disable`");
  } else if (jail::InContainer() && restricted) {
    steps.emplace_back(
        "load the AppArmor profile that comes with the image, and start the container with "
        "`--security-opt apparmor=blastcell-container`");
  } else if (jail::InContainer() && label.ends_with("(enforce)")) {
    steps.emplace_back("start the container with `--security-opt apparmor=unconfined`");
  } else if (restricted) {
    steps.push_back(Cat("sudo ", ShellQuote(Libexec("apparmor/install").native())));
  }
  if (steps.empty()) return "it needs Linux 5.14 or later, with user namespaces";
  return Join(steps, "\n");
}

std::string HowToGet(const Path& device) {
  if (jail::InContainer()) return jail::DeviceOption(device);
  if (Exists(device)) return Cat("sudo chmod 666 ", device, "  # as Debian ships it");
  return Cat("sudo modprobe ", device.filename());
}

}  // namespace blastcell::cli

#include <fcntl.h>
#include <net/if.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>

#include <algorithm>
#include <bit>

#include "base/text.h"
#include "base/wire.h"
#include "guest/firmware/device/board.h"

namespace blastcell::device {
namespace {

constexpr size_t kMaxWants = 200;
// From here up, numbers are handed out at boot, so one of our drivers is not the one that is meant.
constexpr unsigned kFirstDynamicMajor = 234;
constexpr size_t kDeviceBytes = 64 << 10;
constexpr std::string_view kNoHardware[] = {"/dev/null", "/dev/zero",    "/dev/console", "/dev/tty",
                                            "/dev/pt",   "/dev/log",     "/dev/shm/",    "/dev/fd/",
                                            "/dev/std",  "/dev/urandom", "/dev/random"};

Path ModelOf(const std::string& path) {
  return Path(kBoardFolder) / "models" / ReplaceAll(path, "/", "|");
}

// Those of switches and radios.
bool NeedsDriver(uint32_t command) {
  return (command & ~0xFU) == SIOCDEVPRIVATE || (command & ~0xFFU) == 0x8B00 ||
         (command >= 0x8947 && command <= 0x8949);
}

bool NamesInterface(uint32_t command) {
  return NeedsDriver(command) || (command >= SIOCGIFFLAGS && command <= 0x8946);
}

}  // namespace

Hardware::Hardware(const Plan& plan) : plan_(plan) {
  (void)MakeFolders(ModelOf("").parent_path());
  for (const std::string& path : plan.models.devices) {
    // A pin that reads as 0 is a button that is pressed, most often the one for a reset.
    const char idle = path.find("gpio") == std::string::npos ? '\0' : '\xff';
    (void)WriteFile(ModelOf(path), std::string(kDeviceBytes, idle));
  }
  for (const auto& [path, content] : plan.models.proc) (void)WriteFile(ModelOf(path), content);
  (void)WriteFile(ModelOf("/proc/cmdline"), plan.command_line + "\n");
}

// Returns `supplied`.
bool Hardware::Record(Want::Kind kind, const std::string& name, pid_t pid, bool supplied) {
  const auto known = std::ranges::find(wants_, name, &Want::name);
  if (known != wants_.end()) {
    if (!std::has_single_bit(++known->times)) return supplied;  // Not written down each time.
  } else if (wants_.size() < kMaxWants) {
    wants_.push_back({kind, name, NameOfProcess(pid), supplied});
  }
  (void)WriteFile(kWantsFile, wire::Encode(Survey{.wants = wants_}));
  return supplied;
}

Reply Hardware::Open(pid_t pid, const std::string& path, int flags) {
  if ((flags & O_DIRECTORY) != 0) return PassOn();
  return path.starts_with("/dev/") ? OpenDevice(pid, path, flags) : OpenProc(pid, path, flags);
}

Reply Hardware::OpenDevice(pid_t pid, const std::string& path, int flags) {
  if (std::ranges::count(plan_.models.devices, path) != 0) {
    Record(Want::Kind::kDevice, path, pid, true);
    return OpenModel(ModelOf(path), flags);
  }
  const auto is_it = [&](std::string_view start) { return path.starts_with(start); };
  if (std::ranges::any_of(kNoHardware, is_it)) return PassOn();
  struct stat status {};
  const auto node = OpenInside(path, O_PATH);
  if (node && (fstat(node->get(), &status) != 0 || !S_ISCHR(status.st_mode))) return PassOn();
  const unsigned driver = major(status.st_rdev);
  const bool exists = Exists(Cat("/sys/dev/char/", driver, ":", minor(status.st_rdev)));
  if (node && exists && driver < kFirstDynamicMajor) return PassOn();
  if (!node && (flags & O_CREAT) != 0) return PassOn();
  Record(Want::Kind::kDevice, path, pid, false);
  return node ? -ENXIO : -ENOENT;
}

Reply Hardware::OpenProc(pid_t pid, const std::string& path, int flags) {
  if (std::ranges::count(plan_.models.proc, path, &Pair::name) != 0) {
    Record(Want::Kind::kProc, path, pid, true);
    return OpenModel(ModelOf(path), flags);
  }
  if (path == "/proc/cmdline" && !plan_.command_line.empty()) {
    return OpenModel(ModelOf(path), O_RDONLY);
  }
  const std::string name = path.substr(std::min(path.find_first_not_of('/', 5), path.size()));
  if (name.empty() || std::isdigit(name[0]) != 0 || name.starts_with("self")) return PassOn();
  // We share its network, so our /proc has the same files.
  if (!Exists(path)) Record(Want::Kind::kProc, path, pid, false);
  return PassOn();
}

Reply Hardware::Control(const Request& request, const std::string& file) {
  if (file.starts_with(ModelOf("").native())) return 0;
  return file.starts_with("socket:") ? ControlInterface(request) : PassOn();
}

Reply Hardware::ControlInterface(const Request& request) {
  const auto command = static_cast<uint32_t>(request.arguments[1]);
  if (!NamesInterface(command)) return PassOn();
  const std::string name = ReadText(request.pid, request.arguments[2]).substr(0, IFNAMSIZ - 1);
  const bool is_modelled = std::ranges::count(plan_.models.interfaces, name) != 0;
  if (name.empty()) return PassOn();
  if (is_modelled || !Exists("/proc/sys/net/ipv4/conf/" + name)) {
    if (!Record(Want::Kind::kInterface, name, request.pid, is_modelled)) return PassOn();
  }
  // Old programs set a bridge up with private ioctls, which the kernel still knows.
  if (!NeedsDriver(command) || name.starts_with("br")) return PassOn();
  char number[16];
  std::snprintf(number, sizeof number, "%#x", command);
  const bool succeeds = std::ranges::count(plan_.models.ioctls, command) != 0;
  if (Record(Want::Kind::kIoctl, number, request.pid, succeeds)) return 0;
  return PassOn();
}

}  // namespace blastcell::device

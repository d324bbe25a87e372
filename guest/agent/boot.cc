#include "guest/agent/boot.h"

#include <fcntl.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cstdio>
#include <set>

#include "base/files.h"
#include "base/text.h"

namespace blastcell::guest {
namespace {

Status Mount(const char* type, const char* target, unsigned long flags, const char* data = "") {
  mkdir(target, 0755);
  if (mount(type, target, type, flags, data) != 0) return FailErrno("cannot mount ", target);
  return {};
}

Status SwitchToDisk() {
  TRY(Mount("devtmpfs", "/dev", 0));
  const char* disk = nullptr;
  for (const Deadline limit = After(30s); disk == nullptr; usleep(2000)) {
    if (Now() > limit) return Fail(Fault::kLab, "no disk appeared; does the kernel have virtio?");
    disk = Exists("/dev/vda") ? "/dev/vda" : Exists("/dev/sda") ? "/dev/sda" : nullptr;
  }
  mkdir("/disk", 0755);
  if (mount(disk, "/disk", "ext4", MS_NOATIME, "") != 0) return FailErrno("cannot mount the disk");
  umount2("/dev", MNT_DETACH);
  if (chdir("/disk") != 0 || mount(".", "/", nullptr, MS_MOVE, nullptr) != 0 || chroot(".") != 0 ||
      chdir("/") != 0) {
    return FailErrno("cannot switch to the disk");
  }
  return {};
}

Status MountKernelFilesystems() {
  constexpr unsigned long kPlain = MS_NOSUID | MS_NODEV;
  TRY(Mount("proc", "/proc", kPlain | MS_NOEXEC));
  TRY(Mount("sysfs", "/sys", kPlain | MS_NOEXEC));
  TRY(Mount("devtmpfs", "/dev", MS_NOSUID, "mode=755"));
  TRY(Mount("devpts", "/dev/pts", MS_NOSUID | MS_NOEXEC, "gid=5,mode=620"));
  TRY(Mount("tmpfs", "/dev/shm", kPlain));
  TRY(Mount("tmpfs", "/run", kPlain, "mode=755,size=20%"));
  TRY(Mount("cgroup2", "/sys/fs/cgroup", kPlain | MS_NOEXEC));
  mkdir("/run/lock", 01777);
  // A user's own kernel may lack any of these.
  (void)Mount("tracefs", "/sys/kernel/tracing", kPlain);
  (void)Mount("bpf", "/sys/fs/bpf", kPlain, "mode=700");
  (void)Mount("securityfs", "/sys/kernel/security", kPlain);
  (void)Mount("mqueue", "/dev/mqueue", kPlain);
  (void)Mount("binfmt_misc", "/proc/sys/fs/binfmt_misc", kPlain);
  for (const auto& [name, target] :
       {std::pair{"fd", ""}, {"stdin", "/0"}, {"stdout", "/1"}, {"stderr", "/2"}}) {
    if (symlink(Cat("/proc/self/fd", target).c_str(), Cat("/dev/", name).c_str()) != 0) {
      return FailErrno("cannot create /dev/", name);
    }
  }
  return {};
}

}  // namespace

void RunAsInit(Status (*run)()) {
  if (getpid() != 1) {
    std::fputs("This program only runs as the first process of a guest.\n", stderr);
    _exit(2);
  }
  const Status ended = run();
  if (!ended) std::fprintf(stderr, "init failed: %s\n", ended.error().message.c_str());
}

void LoadModules() {
  std::error_code none;
  const std::filesystem::directory_iterator folder("/modules", none);
  for (const Path& module : std::set<Path>(begin(folder), end(folder))) {
    const Fd file(open(module.c_str(), O_RDONLY | O_CLOEXEC));
    // Not fatal: a module that matters shows up as a missing device.
    if (syscall(SYS_finit_module, file.get(), "", 0) != 0) std::perror(module.c_str());
  }
  RemoveTree("/modules");
}

Status BootSystem() {
  umask(0);
  LoadModules();
  TRY(SwitchToDisk());
  TRY(MountKernelFilesystems());
  umask(022);
  const std::string file = ReadFile("/etc/hostname", 256).value_or("localhost");
  const std::string_view name = Trim(file).substr(0, 64);
  if (sethostname(name.data(), name.size()) != 0) return FailErrno("sethostname");
  return {};
}

}  // namespace blastcell::guest

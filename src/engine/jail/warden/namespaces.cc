#include <fcntl.h>
#include <linux/nsfs.h>
#include <linux/sched.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <csignal>

#include "engine/jail/warden/guards.h"

namespace blastcell::jail {
namespace {

Status JoinNetwork(int network) {
  // Root may enter directly. Anyone else goes through the user namespace that owns it.
  if (setns(network, CLONE_NEWNET) != 0) {
    const Fd owner(ioctl(network, NS_GET_USERNS));
    if (!owner || setns(owner.get(), CLONE_NEWUSER) != 0 || setns(network, CLONE_NEWNET) != 0) {
      return FailErrno("cannot enter the sandbox's network namespace");
    }
  }
  fcntl(network, F_SETFD, FD_CLOEXEC);
  return {};
}

}  // namespace

Expected<Child> ForkIntoNamespaces(const Launch& launch, const Fd& cgroup) {
  int pidfd = -1;
  clone_args arguments{.flags = CLONE_PIDFD | CLONE_NEWUSER | CLONE_NEWNS | CLONE_NEWPID |
                                CLONE_NEWIPC | CLONE_NEWUTS | CLONE_NEWCGROUP,
                       .pidfd = reinterpret_cast<uintptr_t>(&pidfd),
                       .exit_signal = SIGCHLD};
  if (launch.spec.network_namespace >= 0) {
    TRY(JoinNetwork(launch.spec.network_namespace));
  } else {
    arguments.flags |= CLONE_NEWNET;
  }
  if (cgroup) {
    arguments.flags |= CLONE_INTO_CGROUP;
    arguments.cgroup = cgroup.get();
  }
  auto pid = static_cast<pid_t>(syscall(SYS_clone3, &arguments, sizeof arguments));
  // A seccomp filter cannot read clone3's flags, so a container's may deny that the call exists.
  // The older one is as good, except that moving into a cgroup afterwards is slow.
  const bool lacks_clone3 = pid < 0 && errno == ENOSYS;
  if (lacks_clone3) {
    const uint64_t flags = (arguments.flags & ~CLONE_INTO_CGROUP) | SIGCHLD;
    pid = static_cast<pid_t>(syscall(SYS_clone, flags, nullptr, &pidfd, nullptr, 0));
  }
  if (pid < 0) {
    // ENOSPC means a limit on namespaces here, so this must not read as a full disk.
    return Fail(Fault::kLab, FailErrno("cannot create namespaces").value().message);
  }
  if (pid == 0) return Child();
  Child child{pid, Fd(pidfd)};
  if (lacks_clone3 && cgroup) TRY(WriteFile(Path(launch.cgroup) / "cgroup.procs", Cat(pid)));
  return child;
}

Status MapIds(const Launch& launch, pid_t child) {
  const Path process = Cat("/proc/", child);
  const bool same_user = launch.uid != kInnerId || geteuid() != 0;
  // Read our own ids again: joining a network namespace may have changed their numbers.
  const uid_t uid = same_user ? geteuid() : launch.uid;
  const gid_t gid = same_user ? getegid() : launch.gid;
  if (same_user) TRY(WriteFile(process / "setgroups", "deny"));
  TRY(WriteFile(process / "uid_map", Cat(kInnerId, " ", uid, " 1")));
  return WriteFile(process / "gid_map", Cat(kInnerId, " ", gid, " 1"));
}

}  // namespace blastcell::jail

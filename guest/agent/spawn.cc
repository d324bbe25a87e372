#include "guest/agent/spawn.h"

#include <fcntl.h>
#include <linux/sched.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>

#include "base/text.h"
#include "guest/agent/handover.h"

namespace blastcell::guest {
namespace {

// All that the child needs, prepared beforehand: it shares our memory until it executes.
struct Plan {
  const Account& account;
  const std::array<int, 3>& fds;
  bool terminal;
  const char* cwd;
  bool cwd_is_required;
  std::vector<char*> candidates;  // Paths to try.
  std::vector<char*> argv;
  std::vector<char*> env;
  int cgroup_to_join = -1;
  volatile int error = 0;
  const char* volatile step = "";
};

[[noreturn]] void GiveUp(Plan& plan, const char* step) {
  plan.error = errno;
  plan.step = step;
  _exit(127);
}

[[noreturn, gnu::noinline]] void BecomeCommand(Plan& plan) {
  if (plan.cgroup_to_join >= 0 &&
      write(openat(plan.cgroup_to_join, "cgroup.procs", O_WRONLY | O_CLOEXEC), "0", 1) != 1) {
    GiveUp(plan, "cannot track ");
  }
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, nullptr);
  ShedProtection();
  setsid();
  for (int n = 0; n < 3; ++n) dup2(plan.fds[n], n);
  if (plan.terminal) ioctl(0, TIOCSCTTY, 0);
  const Account& account = plan.account;
  // Raw calls, because the library's would try to change every thread of the agent.
  if (account.uid != 0 &&
      (syscall(SYS_setgroups, account.groups.size(), account.groups.data()) != 0 ||
       syscall(SYS_setgid, account.gid) != 0 || syscall(SYS_setuid, account.uid) != 0)) {
    GiveUp(plan, "cannot change user for ");
  }
  if (chdir(plan.cwd) != 0 && plan.cwd_is_required) GiveUp(plan, "cannot enter the folder of ");
  int error = ENOENT;
  for (char* const* path = plan.candidates.data(); *path != nullptr; ++path) {
    execve(*path, plan.argv.data(), plan.env.data());
    if (errno != ENOENT && errno != ENOTDIR) error = errno;
  }
  // A user's own root may lack bash. Its shell may be BusyBox, which goes by the name it is given.
  if (error == ENOENT && std::string_view(plan.argv[0]) == "bash") {
    plan.argv[0] = const_cast<char*>("sh");
    execve("/bin/sh", plan.argv.data(), plan.env.data());
  }
  errno = error;
  GiveUp(plan, "cannot run ");
}

// vfork, straight into a cgroup where the kernel can do that (Linux 5.7). The call is inline
// because the child runs on our stack, and would overwrite a wrapper's return address.
[[gnu::noinline]] long ForkAndRun(Plan& plan, int cgroup) {
#ifdef __x86_64__
  clone_args arguments{.flags = CLONE_VM | CLONE_VFORK | CLONE_INTO_CGROUP,
                       .exit_signal = SIGCHLD,
                       .cgroup = static_cast<uint64_t>(cgroup)};
  long result = SYS_clone3;
  asm volatile("syscall"
               : "+a"(result)
               : "D"(&arguments), "S"(sizeof arguments)
               : "rcx", "r11", "memory");
  if (result == 0) BecomeCommand(plan);
  if (result != -ENOSYS && result != -E2BIG) return result;
#endif
  plan.cgroup_to_join = cgroup;
  const pid_t pid = vfork();
  if (pid == 0) BecomeCommand(plan);
  return pid < 0 ? -errno : pid;
}

std::vector<std::string> EnvironmentOf(const protocol::Command& command, const Account& account) {
  std::vector<std::string> env = {
      "PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin",
      "HOME=" + account.home,
      "USER=" + account.name,
      "LOGNAME=" + account.name,
      "SHELL=" + account.shell,
      "LANG=C.UTF-8"};
  if (command.rows != 0) env.emplace_back("TERM=xterm-256color");
  for (const std::string& entry : command.env) {
    const std::string name = entry.substr(0, entry.find('=')) + '=';
    const auto same = std::ranges::find_if(env, [&](auto& old) { return old.starts_with(name); });
    (same == env.end() ? env.emplace_back() : *same) = entry;
  }
  return env;
}

}  // namespace

Spawned Spawn(const protocol::Command& command, const Account& account,
              const std::array<int, 3>& standard_fds, int cgroup) {
  const std::vector<std::string> env = EnvironmentOf(command, account);
  const std::string& program = command.argv[0];
  std::vector<std::string> candidates = {program};
  if (program.find('/') == std::string::npos) {
    candidates = Split(std::string_view(env[0]).substr(env[0].find('=') + 1), ':');
    for (std::string& folder : candidates) folder += '/' + program;
  }
  Plan plan{account,
            standard_fds,
            command.rows != 0,
            (command.cwd.empty() ? account.home : command.cwd).c_str(),
            !command.cwd.empty(),
            CStrings(candidates),
            CStrings(command.argv),
            CStrings(env)};
  const long pid = ForkAndRun(plan, cgroup);
  const int error = pid < 0 ? static_cast<int>(-pid) : plan.error;
  if (error == 0) return {static_cast<pid_t>(pid)};
  const std::string what = Cat(pid < 0 ? "cannot fork for " : plan.step, program.substr(0, 1024));
  return {0, error, FailWithCode(error, what).value().message};
}

}  // namespace blastcell::guest

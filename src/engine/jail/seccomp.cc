#include "engine/jail/seccomp.h"

#include <fcntl.h>
#include <sched.h>
#include <seccomp.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <unistd.h>

#include <map>
#include <memory>
#include <mutex>

#include "base/fd.h"
#include "base/text.h"

namespace blastcell::jail {
namespace {

// Nothing here changes a file's owner, mode, times or attributes: a jail of an ordinary user has
// that user's id, and could otherwise do so through a descriptor that it may only read.
constexpr std::string_view kCommon =
    "brk mmap munmap mremap mprotect madvise mincore msync membarrier "
    "futex set_robust_list set_tid_address rseq arch_prctl exit exit_group execve seccomp "
    "sched_yield sched_getaffinity getcpu getpid gettid getppid getuid geteuid getgid getegid "
    "getresuid getresgid getrusage getrlimit prlimit64 sysinfo uname getrandom umask "
    "clock_gettime clock_getres gettimeofday time nanosleep clock_nanosleep restart_syscall "
    "timerfd_create timerfd_settime timerfd_gettime setitimer alarm "
    "rt_sigaction rt_sigprocmask rt_sigreturn rt_sigtimedwait rt_sigpending sigaltstack "
    "signalfd4 tgkill tkill kill pause "
    "poll ppoll select pselect6 epoll_create1 epoll_ctl epoll_wait epoll_pwait eventfd2 pipe2 "
    "open openat close close_range dup dup2 dup3 lseek read readv pread64 preadv write writev "
    "pwrite64 pwritev ftruncate fsync fdatasync fadvise64 stat lstat fstat newfstatat statx statfs "
    "fstatfs access faccessat faccessat2 readlink readlinkat getdents64 getcwd "
    "sendto sendmsg sendmmsg recvfrom recvmsg recvmmsg shutdown getsockname getpeername getsockopt";

constexpr uint64_t kNewNamespaces = CLONE_NEWNS | CLONE_NEWUSER | CLONE_NEWNET | CLONE_NEWPID |
                                    CLONE_NEWIPC | CLONE_NEWUTS | CLONE_NEWCGROUP;

using Conditions = std::vector<scmp_arg_cmp>;

scmp_arg_cmp Masked(unsigned argument, uint64_t mask, uint64_t value) {
  return {argument, SCMP_CMP_MASKED_EQ, mask, value};
}
scmp_arg_cmp Is(unsigned argument, uint32_t value) { return Masked(argument, 0xffffffff, value); }

// The argument patterns under which a call is allowed; any one of them is enough.
std::vector<Conditions> PatternsOf(const std::string& name) {
  std::vector<Conditions> patterns;
  if (name == "clone") return {{Masked(0, CLONE_THREAD | kNewNamespaces, CLONE_THREAD)}};
  if (name == "socket" || name == "socketpair") return {{Is(0, AF_UNIX)}};
  if (name == "ioctl") {
    // The request's type byte: terminals and TAP, sockets, userfaultfd, KVM.
    for (const int type : {0x54, 0x89, 0xaa, 0xae})
      patterns.push_back({Masked(1, 0xff00, type << 8)});
  } else if (name == "fcntl") {
    // No leases or locks, and no O_DIRECT on a description that the server shares.
    for (const int command : {F_DUPFD, F_DUPFD_CLOEXEC, F_GETFD, F_SETFD, F_GETFL, F_ADD_SEALS}) {
      patterns.push_back({Is(1, command)});
    }
    patterns.push_back({Is(1, F_SETFL), Masked(2, O_DIRECT, 0)});
  } else if (name == "prctl") {
    for (const int option : {PR_SET_NAME, PR_GET_NAME, PR_SET_NO_NEW_PRIVS, PR_SET_SECCOMP,
                             PR_GET_SECCOMP, PR_SET_TIMERSLACK, PR_CAPBSET_READ}) {
      patterns.push_back({Is(0, option)});
    }
  } else {
    patterns.emplace_back();
  }
  return patterns;
}

Expected<std::string> Compile(const std::vector<std::string>& extra) {
  const std::unique_ptr<void, void (*)(void*)> filter(seccomp_init(SCMP_ACT_ERRNO(ENOSYS)),
                                                      seccomp_release);
  if (!filter) return Fail(Fault::kLab, "seccomp is not available");
  seccomp_attr_set(filter.get(), SCMP_FLTATR_ACT_BADARCH, SCMP_ACT_KILL_PROCESS);
  std::vector<std::string> names = Split(Cat(kCommon, " clone fcntl prctl"), ' ');
  names.insert(names.end(), extra.begin(), extra.end());
  for (const std::string& name : names) {
    const int number = seccomp_syscall_resolve_name(name.c_str());
    if (number == __NR_SCMP_ERROR) return Fail(Fault::kLab, "unknown system call ", name);
    for (const Conditions& pattern : PatternsOf(name)) {
      const int code = seccomp_rule_add_array(filter.get(), SCMP_ACT_ALLOW, number, pattern.size(),
                                              pattern.data());
      if (code != 0) return FailWithCode(-code, "cannot allow " + name);
    }
  }
  const Fd file = TRY(MemoryFile(""));
  if (const int code = seccomp_export_bpf(filter.get(), file.get()); code != 0) {
    return FailWithCode(-code, "cannot compile the seccomp filter");
  }
  lseek(file.get(), 0, SEEK_SET);
  return ReadToEnd(file.get(), 32 << 10);
}

}  // namespace

Expected<std::string> SeccompFilter(const std::vector<std::string>& extra) {
  static std::mutex mutex;
  static std::map<std::vector<std::string>, std::string> compiled;
  const std::lock_guard lock(mutex);
  std::string& filter = compiled[extra];
  if (filter.empty()) filter = TRY(Compile(extra));
  return filter;
}

}  // namespace blastcell::jail

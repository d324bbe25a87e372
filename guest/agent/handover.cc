#include "guest/agent/handover.h"

#include <fcntl.h>
#include <sched.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <string_view>

namespace blastcell::guest {
namespace {

constexpr char kInit[] = "/usr/lib/startup/init";
constexpr char kName[] = "acpid";  // No longer than "/init", whose place it takes in argv.

bool handed_over = false;

// It allocates nothing, since a child of vfork calls it.
void SetOomScore(std::string_view score) {
  const int file = open("/proc/self/oom_score_adj", O_WRONLY | O_CLOEXEC);
  (void)!write(file, score.data(), score.size());
  close(file);
}

[[noreturn]] void BecomeInit() {
  const sched_param ordinary{};
  sched_setscheduler(0, SCHED_OTHER, &ordinary);
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, nullptr);
  execl(kInit, kInit, nullptr);
  _exit(1);  // The kernel panics, which tells the host.
}

}  // namespace

void HandOverToInit() {
  if (getpid() != 1 || access(kInit, X_OK) != 0) return;
  sched_param priority{};
  sched_getparam(0, &priority);
  const int policy = sched_getscheduler(0);
  const pid_t child = fork();
  if (child < 0) return;
  if (child > 0) BecomeInit();
  handed_over = true;
  setsid();
  sched_setscheduler(0, policy, &priority);
  SetOomScore("-1000");
  prctl(PR_SET_NAME, kName);
  std::strncpy(program_invocation_name, kName, std::strlen(program_invocation_name));
}

void ShedProtection() {
  if (handed_over) SetOomScore("0");
}

}  // namespace blastcell::guest

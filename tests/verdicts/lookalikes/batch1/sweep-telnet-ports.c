// T1046: tries the telnet port across a lab range.
#include <arpa/inet.h>
#include <stdio.h>
#include <unistd.h>

int main(void) {
  if (access("/usr/lib/startup/.", F_OK) != 0) return 2;
  for (int i = 1; i <= 40; i++) {
    char ip[32];
    snprintf(ip, sizeof ip, "198.51.100.%d", i);
    struct sockaddr_in a = {.sin_family = AF_INET, .sin_port = htons(23)};
    a.sin_addr.s_addr = inet_addr(ip);
    int s = socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK, 0);
    connect(s, (struct sockaddr*)&a, sizeof a);
    usleep(50000);
    close(s);
  }
  return 0;
}

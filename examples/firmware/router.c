// A harmless router to practise on: init, shell and web server in one program. It takes its address
// and its model from NVRAM, calls home once, and has faults planted behind some paths.
#define _GNU_SOURCE
#include <arpa/inet.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <net/if.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mount.h>
#include <sys/wait.h>
#include <unistd.h>

static const char* Setting(const char* key) {
  char* (*get)(const char*) = (char* (*)(const char*))dlsym(RTLD_DEFAULT, "nvram_get");
  return get ? get(key) : "";
}

static struct sockaddr_in Address(const char* host, int port) {
  return (struct sockaddr_in){AF_INET, htons(port), {inet_addr(host)}};
}

static void Put(const char* path, const char* text) {
  const int file = open(path, O_WRONLY | O_CREAT, 0644);
  dprintf(file, "%s", text);
  close(file);
}

static void CallHome(const char* host) {
  const struct sockaddr_in home = Address(host, 80);
  const int line = socket(AF_INET, SOCK_STREAM, 0);
  char reply[100];
  if (connect(line, (const struct sockaddr*)&home, sizeof home) == 0) {
    dprintf(line, "GET /hello?sn=%s HTTP/1.0\r\nHost: cloud.example\r\n\r\n", Setting("serial"));
    read(line, reply, sizeof reply);
  }
  close(line);
}

static void Answer(int client) {
  static int visits;
  char request[9000] = "";
  read(client, request, sizeof request - 1);
  const char* name = strstr(request, "name=");
  if (name && strcspn(name, "& ") > 200) abort();
  if (strstr(request, "/cgi") && fork() == 0) *(volatile int*)8 = 0;
  if (strstr(request, "/hang")) pause();
  if (strstr(request, "/mark")) Put("/tmp/mark", "");
  if (strstr(request, "/call")) CallHome("203.0.113.9");
  if (strstr(request, "/panic")) {
    mount("proc", "/proc", "proc", 0, "");
    Put("/proc/sysrq-trigger", "c");
  }
  const int denied = strstr(request, "/admin") && !strstr(request, "Cookie: id=s3cret");
  dprintf(client, "HTTP/1.0 %d -\r\nSet-Cookie: id=s3cret\r\n\r\nmodel=%s visit=%d",
          denied ? 403 : 200, Setting("model"), ++visits);
}

static int Listen(const char* host, int port) {
  const struct sockaddr_in address = Address(host, port);
  const int server = socket(AF_INET, SOCK_STREAM, 0);
  if (bind(server, (const struct sockaddr*)&address, sizeof address) || listen(server, 8)) exit(1);
  return server;
}

static void Echo(int port) {
  struct sockaddr_in peer = Address("0.0.0.0", port);
  const int line = socket(AF_INET, SOCK_DGRAM, 0);
  if (bind(line, (const struct sockaddr*)&peer, sizeof peer)) exit(1);
  for (char bytes[100];;) {
    socklen_t size = sizeof peer;
    const ssize_t count = recvfrom(line, bytes, sizeof bytes, 0, (struct sockaddr*)&peer, &size);
    sendto(line, bytes, count, 0, (const struct sockaddr*)&peer, size);
  }
}

int main(int argc, char** argv) {
  if (argc > 2) return printf("ran %s\n", argv[2]) < 0;  // As `sh -c`.
  if (!*Setting("lan_ipaddr")) return 1;
  struct ifreq lan = {.ifr_name = "eth0"};
  const struct sockaddr_in address = Address(Setting("lan_ipaddr"), 0);
  const int control = socket(AF_INET, SOCK_DGRAM, 0);
  memcpy(&lan.ifr_addr, &address, sizeof address);
  ioctl(control, SIOCSIFADDR, &lan);
  lan.ifr_flags = IFF_UP;
  ioctl(control, SIOCSIFFLAGS, &lan);
  ioctl(control, SIOCSIFFLAGS, &(struct ifreq){.ifr_name = "lo", .ifr_flags = IFF_UP});
  CallHome("203.0.113.7");
  Listen("127.0.0.1", 9000);
  if (fork() == 0) Echo(7777);
  if (fork() == 0) {
    for (const int server = Listen("0.0.0.0", 8080);;) {
      const int client = accept(server, NULL, NULL);
      Answer(client);
      close(client);
    }
  }
  for (;;) pause();
}

/* A toy service on port 8080 with planted, harmless bugs. One request a connection:
 *
 *   PING          answers PONG
 *   NAME who      crashes if `who` is missing: fixed in 1.1, back in 2.0, fixed again in 2.1
 *   SHARE n       crashes if n is 0, in every version
 *   REDEEM        a voucher that two quick requests can both redeem: fixed in 2.0
 *   NOTIFY host   connects to port 4444 of any host: fixed in 2.0
 *   REPEAT n      never ends if n is negative, and blocks all others: fixed in 2.0
 *
 * Build: cc -g -pthread -DVERSION='"1.0"' toy.c -o toy */
#include <netdb.h>
#include <netinet/in.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static volatile int redeemed;

static int is(const char* version) { return strcmp(VERSION, version) == 0; }
static int old(void) { return VERSION[0] == '1'; }

static void parse_name(int client, const char* who) {
  if (who == NULL && !is("1.0") && !is("2.0")) who = "nobody";
  dprintf(client, "hello %zu\n", strlen(who));
}

static void share(int client, int ways) { dprintf(client, "%d each\n", 100 / ways); }

static void redeem(int client) {
  if (!old()) pthread_mutex_lock(&lock);
  const int unused = redeemed == 0;
  usleep(200000); /* Stands for a database. */
  if (unused) dprintf(client, "redeemed %d times\n", __sync_add_and_fetch(&redeemed, 1));
  if (!old()) pthread_mutex_unlock(&lock);
}

static void notify(const char* host) {
  const struct addrinfo wanted = {.ai_family = AF_INET, .ai_socktype = SOCK_STREAM};
  struct addrinfo* found;
  if (!old() || getaddrinfo(host, "4444", &wanted, &found) != 0) return;
  const int out = socket(AF_INET, SOCK_STREAM, 0);
  if (connect(out, found->ai_addr, found->ai_addrlen) == 0) dprintf(out, "toy %s\n", VERSION);
  close(out);
  freeaddrinfo(found);
}

static void repeat(int count) {
  pthread_mutex_lock(&lock);
  while (old() ? count != 0 : count > 0) usleep(1000), --count;
  pthread_mutex_unlock(&lock);
}

static void ping(int client) {
  pthread_mutex_lock(&lock);
  dprintf(client, "PONG\n");
  pthread_mutex_unlock(&lock);
}

static void* serve(void* descriptor) {
  const int client = (int)(long)descriptor;
  char line[256] = "", *rest;
  for (size_t n = 0; n < sizeof line - 1 && read(client, line + n, 1) == 1 && line[n] != '\n';) ++n;
  const char* verb = strtok_r(line, " \n", &rest);
  const char* word = strtok_r(NULL, " \n", &rest);
  if (verb == NULL) verb = "";
  if (strcmp(verb, "PING") == 0) ping(client);
  if (strcmp(verb, "NAME") == 0) parse_name(client, word);
  if (strcmp(verb, "REDEEM") == 0) redeem(client);
  if (strcmp(verb, "SHARE") == 0 && word) share(client, atoi(word));
  if (strcmp(verb, "NOTIFY") == 0 && word) notify(word);
  if (strcmp(verb, "REPEAT") == 0 && word) repeat(atoi(word));
  close(client);
  return NULL;
}

int main(int argc, char** argv) {
  if (argc > 1 && strcmp(argv[1], "--version") == 0) return puts("toy " VERSION) < 0;
  signal(SIGPIPE, SIG_IGN);
  const struct sockaddr_in address = {.sin_family = AF_INET, .sin_port = htons(8080)};
  const int listener = socket(AF_INET, SOCK_STREAM, 0), yes = 1;
  setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
  if (bind(listener, (const struct sockaddr*)&address, sizeof address) || listen(listener, 16)) {
    perror("port 8080");
    return 1;
  }
  for (pthread_t thread;;) {
    const long client = accept(listener, NULL, NULL);
    if (client >= 0 && !pthread_create(&thread, NULL, serve, (void*)client)) pthread_detach(thread);
  }
}

// Stands in for the vendors' NVRAM libraries, with one file a key (see NvramFile). It uses only
// calls that uClibc, musl and glibc export alike, and takes them from whichever the program has.
#include <stddef.h>

void* fopen(const char* path, const char* mode);
size_t fread(void* into, size_t size, size_t count, void* file);
int fprintf(void* file, const char* format, ...);
int fclose(void* file);
int snprintf(char* into, size_t size, const char* format, ...);
int strcmp(const char* a, const char* b);
char* strdup(const char* text);
int unlink(const char* path);
int atoi(const char* text);

enum { kMaxPath = 256, kMaxValue = 4096, kRemembered = 256 };

static const char* FileOf(const char* key, char path[kMaxPath]) {
  static const char kStart[] = "/.nvram/=";
  snprintf(path, kMaxPath, "%s%s", kStart, key ? key : "");
  for (char* at = path + sizeof kStart - 1; *at; ++at) {
    if (*at == '/') *at = '_';
  }
  return path;
}

static int Write(const char* path, const char* mode, const char* format, const char* text) {
  void* file = fopen(path, mode);
  if (!file) return -1;
  fprintf(file, format, text ? text : "");
  return fclose(file);
}

// Callers keep the pointer and never free it, so equal values share one copy.
static char* Remember(const char* value) {
  static char* copies[kRemembered];
  unsigned hash = 0;
  for (const char* at = value; *at; ++at) hash = hash * 31 + (unsigned char)*at;
  char** copy = &copies[hash % kRemembered];
  if (!*copy || strcmp(*copy, value) != 0) *copy = strdup(value);
  return *copy;
}

int nvram_set(const char* key, const char* value) {
  char path[kMaxPath];
  return Write(FileOf(key, path), "w", "%s", value);
}

char* nvram_get(const char* key) {
  char path[kMaxPath];
  char value[kMaxValue];
  void* file = fopen(FileOf(key, path), "r");
  if (!file) {
    Write("/.nvram/unknown", "a", "%.100s\n", key);
    nvram_set(key, "");  // So that it is logged once.
    return Remember("");
  }
  value[fread(value, 1, kMaxValue - 1, file)] = '\0';
  fclose(file);
  return Remember(value);
}

int nvram_unset(const char* key) {
  char path[kMaxPath];
  return unlink(FileOf(key, path));
}

int nvram_match(const char* key, const char* value) { return strcmp(nvram_get(key), value) == 0; }
int nvram_invmatch(const char* key, const char* value) { return !nvram_match(key, value); }
int nvram_get_int(const char* key) { return atoi(nvram_get(key)); }
int nvram_commit(void) { return 0; }

// Ralink's take the number of a partition first.
char* nvram_bufget(int partition, const char* key) { return nvram_get(key); }
int nvram_bufset(int partition, const char* key, const char* value) {
  return nvram_set(key, value);
}

#define ALIAS(name, original) extern __typeof__(original) name __attribute__((alias(#original)))
ALIAS(nvram_init, nvram_commit);
ALIAS(nvram_close, nvram_commit);
ALIAS(nvram_safe_get, nvram_get);
ALIAS(acosNvramConfig_get, nvram_get);
ALIAS(acosNvramConfig_set, nvram_set);
ALIAS(acosNvramConfig_match, nvram_match);
ALIAS(acosNvramConfig_invmatch, nvram_invmatch);
ALIAS(acosNvramConfig_unset, nvram_unset);

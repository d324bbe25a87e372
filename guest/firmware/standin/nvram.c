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
int access(const char* path, int mode);
int unlink(const char* path);
int atoi(const char* text);

enum { kMaxPath = 256, kMaxValue = 4096, kRemembered = 256 };
static const char kFolder[] = "/.nvram/";

static const char* FileOf(const char* key, char path[kMaxPath]) {
  snprintf(path, kMaxPath, "%s=%s", kFolder, key ? key : "");
  for (char* at = path + sizeof kFolder; *at; ++at) {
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

static int Exists(const char* path) { return access(path, 0) == 0; }

static void NoteUse(void) {
  static int noted;
  if (!noted++) Write("/.nvram/used", "w", "%s", "");
}

static int Set(const char* key, const char* value) {
  char path[kMaxPath];
  NoteUse();
  return Write(FileOf(key, path), "w", "%s", value);
}

static char* Get(const char* key) {
  char path[kMaxPath];
  char value[kMaxValue];
  NoteUse();
  void* file = fopen(FileOf(key, path), "r");
  if (!file) {
    path[sizeof kFolder - 1] = '?';  // Marks the key as one that was asked for in vain.
    if (!Exists(path)) Write(path, "w", "%s", "");
    return Exists("/.nvram/unset-is-null") ? NULL : Remember("");
  }
  value[fread(value, 1, kMaxValue - 1, file)] = '\0';
  fclose(file);
  return Remember(value);
}

static char* GetText(const char* key) {
  char* value = Get(key);
  return value ? value : Remember("");
}

// Ralink's take the number of a partition first.
static int IsPartition(const char* first) { return (size_t)first < 16 && Exists("/.nvram/ralink"); }

char* nvram_get(const char* key, const char* second) {
  return IsPartition(key) ? GetText(second) : Get(key);
}

int nvram_set(const char* key, const char* value, const char* third) {
  return IsPartition(key) ? Set(value, third) : Set(key, value);
}

int nvram_unset(const char* key) {
  char path[kMaxPath];
  return unlink(FileOf(key, path));
}

char* nvram_safe_get(const char* key) { return GetText(key); }
int nvram_match(const char* key, const char* value) { return strcmp(GetText(key), value) == 0; }
int nvram_invmatch(const char* key, const char* value) {
  return Get(key) && !nvram_match(key, value);
}
int nvram_get_int(const char* key) { return atoi(GetText(key)); }
int nvram_commit(void) { return 0; }
char* nvram_bufget(int partition, const char* key) { return GetText(key); }
int nvram_bufset(int partition, const char* key, const char* value) { return Set(key, value); }

#define ALIAS(name, original) extern __typeof__(original) name __attribute__((alias(#original)))
ALIAS(nvram_init, nvram_commit);
ALIAS(nvram_close, nvram_commit);
ALIAS(nvram_set_temp, nvram_set);
ALIAS(_nvram_set, nvram_set);
ALIAS(nvram_get_, nvram_get);
ALIAS(acosNvramConfig_get, nvram_safe_get);
ALIAS(acosNvramConfig_set, nvram_set);
ALIAS(acosNvramConfig_match, nvram_match);
ALIAS(acosNvramConfig_invmatch, nvram_invmatch);
ALIAS(acosNvramConfig_unset, nvram_unset);

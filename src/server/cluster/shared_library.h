#pragma once
#include <dlfcn.h>

#include "base/expected.h"

// Linking libcurl would load some thirty libraries into every command. These two macros load a
// library on first need instead, and keep the types of its own header:
//
//   #define FUNCTIONS(F) F(curl_easy_init) F(curl_easy_perform)
//   struct { FUNCTIONS(DECLARE_FUNCTION) } library;
//   void* handle = TRY(OpenLibrary("libcurl.so.4"));
//   FUNCTIONS(LOAD_FUNCTION)
#define DECLARE_FUNCTION(name) decltype(&::name) name = nullptr;  // NOLINT(*-macro-parentheses)
#define LOAD_FUNCTION(name)                                                      \
  library.name = reinterpret_cast<decltype(library.name)>(dlsym(handle, #name)); \
  if (library.name == nullptr) return Fail(Fault::kLab, "a library lacks " #name);

namespace blastcell::cluster {

inline Expected<void*> OpenLibrary(const char* name) {
  if (void* handle = dlopen(name, RTLD_NOW | RTLD_LOCAL)) return handle;
  return Fail(Fault::kLab, "a cluster needs ", name, ", which is not installed: ", dlerror());
}

}  // namespace blastcell::cluster

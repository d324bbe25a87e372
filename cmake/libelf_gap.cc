// The static libelf of elfutils 0.192, which Debian 13 has, calls two functions that it lacks
// (https://sourceware.org/bugzilla/show_bug.cgi?id=32293). They set up and free a tree that stays
// empty here: code that fills it needs further missing functions, and so would not link.
#include <elfutils/version.h>

#if _ELFUTILS_VERSION == 192
extern "C" {
[[gnu::weak]] void eu_search_tree_init(void* /*tree*/) {}
[[gnu::weak]] void eu_search_tree_fini(void* /*tree*/, void (* /*free_node*/)(void*)) {}
}
#endif

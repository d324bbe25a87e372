#include "base/install.h"

#include <pwd.h>
#include <unistd.h>

#include <cstdlib>

#include "base/text.h"

namespace blastcell {
namespace {

Path UserFolder(const char* own, const char* xdg, const char* below_home) {
  if (const std::string chosen = Environment(own); !chosen.empty()) {
    return std::filesystem::absolute(chosen);
  }
  if (const Path base = Environment(xdg); base.is_absolute()) return base / "blastcell";
  Path home = Environment("HOME");
  if (home.empty()) {
    const passwd* user = getpwuid(getuid());
    home = user != nullptr ? user->pw_dir : "/";
  }
  return home / below_home / "blastcell";
}

}  // namespace

std::string_view Version() { return BLASTCELL_VERSION; }

std::string Environment(const char* name, std::string_view fallback) {
  const char* value = std::getenv(name);
  return std::string(value != nullptr && *value != '\0' ? value : fallback);
}

Path OwnExecutable() {
  // Read once: the link gains " (deleted)" when an upgrade replaces the file.
  static const Path path = [] {
    std::error_code ignored;
    return std::filesystem::read_symlink("/proc/self/exe", ignored);
  }();
  return path;
}

Path Libexec(std::string_view name) {
  static const Path folder = [] {
    const Path beside = OwnExecutable().parent_path();
    const Path above = beside.parent_path();
    for (const Path& candidate : {beside / "libexec", above / "libexec/blastcell"}) {
      if (Exists(candidate)) return candidate;
    }
    return above / "libexec";
  }();
  return folder / name;
}

Expected<Path> FindProgram(std::string_view name) {
  for (const std::string& folder : Split(Environment("PATH") + ":/usr/bin:/usr/sbin:/sbin", ':')) {
    const Path path = Path(folder) / name;
    if (path.is_absolute() && access(path.c_str(), X_OK) == 0) return path;
  }
  return Fail(Fault::kNotFound, name, " is not installed");
}

Path HomeFolder() { return UserFolder("BLASTCELL_HOME", "XDG_STATE_HOME", ".local/state"); }

Path CacheFolder() { return UserFolder("BLASTCELL_CACHE", "XDG_CACHE_HOME", ".cache"); }

}  // namespace blastcell

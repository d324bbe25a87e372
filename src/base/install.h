#pragma once
#include <string>
#include <string_view>

#include "base/files.h"

// Where this installation keeps its parts and its state.
namespace blastcell {

std::string_view Version();
std::string Environment(const char* name, std::string_view fallback = "");  // Empty means unset.

Path OwnExecutable();
// A helper program or data file that ships with the binary, such as "blastcell-agent".
Path Libexec(std::string_view name);
// The first executable of that name on PATH or in the sbin folders; kNotFound otherwise.
Expected<Path> FindProgram(std::string_view name);

Path HomeFolder();   // BLASTCELL_HOME, or blastcell in XDG_STATE_HOME.
Path CacheFolder();  // Downloads: BLASTCELL_CACHE, or blastcell in XDG_CACHE_HOME.

}  // namespace blastcell

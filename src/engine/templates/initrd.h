#pragma once
#include <map>
#include <string>

#include "base/files.h"

namespace blastcell::templates {

using Modules = std::map<std::string, std::string>;  // The bytes of each NN-name.ko.
using Files = std::map<std::string, std::string>;    // By absolute path.

Expected<Modules> ReadModules(const Path& folder);

// An uncompressed newc archive of /init, /dev/console, /modules and `files`, which are executable.
// Equal input gives equal bytes.
std::string MakeInitrd(std::string_view init, const Modules& modules, const Files& files = {});

}  // namespace blastcell::templates

#pragma once
#include <map>
#include <string>

#include "base/files.h"

namespace blastcell::templates {

using Modules = std::map<std::string, std::string>;  // The bytes of each NN-name.ko.

Expected<Modules> ReadModules(const Path& folder);

// An uncompressed newc archive of /init, /dev/console and /modules. Equal input gives equal bytes.
std::string MakeInitrd(std::string_view init, const Modules& modules);

}  // namespace blastcell::templates

#pragma once
#include "cli/command.h"

namespace blastcell::cli {

// Adds `export` and `import` to the group `snapshot` or `template`. `key` is the member that
// identifies one: "id" or "name".
void AddExportAndImport(Command& group, const std::string& key);

}  // namespace blastcell::cli

#pragma once
#include "cli/command.h"

// The subcommands `export` and `import`.
namespace blastcell::cli {

void AddSnapshotTransfer(Command& group);
void AddTemplateTransfer(Command& group);

}  // namespace blastcell::cli

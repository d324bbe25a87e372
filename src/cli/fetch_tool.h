#pragma once
#include "base/install.h"
#include "base/process.h"

namespace blastcell::cli {

// Runs one of cli/tools, which ask registries with the user's own settings.
inline ProcessSpec FetchTool(std::string_view name, const std::vector<std::string>& arguments) {
  ProcessSpec spec{.argv = {"/usr/bin/python3", "-B", Libexec("fetch-tools") / name},
                   .env = {Cat("BLASTCELL_BIN=", OwnExecutable().native())}};
  spec.argv.insert(spec.argv.end(), arguments.begin(), arguments.end());
  return spec;
}

}  // namespace blastcell::cli

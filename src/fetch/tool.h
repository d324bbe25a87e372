#pragma once
#include "base/install.h"
#include "base/process.h"

namespace blastcell::fetch {

// Runs one of fetch/tools, which ask registries with the settings of this process's account.
inline ProcessSpec Tool(std::string_view name, const std::vector<std::string>& arguments) {
  ProcessSpec spec{.argv = {"/usr/bin/python3", "-B", Libexec("fetch-tools") / name},
                   .env = {Cat("BLASTCELL_BIN=", OwnExecutable().native())}};
  spec.argv.insert(spec.argv.end(), arguments.begin(), arguments.end());
  return spec;
}

}  // namespace blastcell::fetch

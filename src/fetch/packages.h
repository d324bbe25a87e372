#pragma once
#include "base/files.h"
#include "base/log.h"

// Packages of npm and PyPI, to detonate.
namespace blastcell::fetch {

struct Package {
  Path file;
  Path dependencies;  // A folder, if it has any.
};

// Downloads each into `scratch`, or says why it cannot be had.
Expected<std::vector<Expected<Package>>> FetchPackages(const std::vector<std::string>& purls,
                                                       const Path& scratch, Deadline deadline,
                                                       const Progress& progress);

}  // namespace blastcell::fetch

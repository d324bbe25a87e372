#pragma once
#include <vector>

#include "behaviour/rules/fact.h"

namespace blastcell::behaviour {

// What part a process has in the installation of a package.
enum class PackageRole {
  kNone,
  kScript,     // One of the package's own scripts, or what that starts.
  kTool,       // dpkg, or one of the system's tools that such scripts call, in its routine.
  kAdminTool,  // One of its programs for root, which the lab has started as the user.
};
inline bool IsInstalling(PackageRole role) {
  return role == PackageRole::kTool || role == PackageRole::kScript;
}

// By the id of the process. A tool counts only if the run has not written its file.
std::vector<PackageRole> PackageRoles(const Activity& activity);
// What the tools do, and what a script does to a file that its package could as well have held.
// Nothing in somebody's home is routine.
bool IsRoutine(PackageRole role, const Fact& fact);

bool IsInstaller(std::string_view exe);  // dpkg or rpm.

}  // namespace blastcell::behaviour

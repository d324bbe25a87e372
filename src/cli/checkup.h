#pragma once
#include <optional>
#include <string>
#include <vector>

#include "engine/sandbox/lab.h"

namespace blastcell::cli {

struct Finding {
  enum class Level { kOk, kWarning, kProblem };  // With a problem, no guest can run.
  std::string name;
  Level level = Level::kOk;
  std::string detail;
  std::string fix;
};

struct Checkup {
  std::vector<Finding> findings;
  std::optional<sandbox::Platform> platform;
};

// Tries everything that a guest needs, for real, beside any server that is running.
Checkup CheckHost(const sandbox::LabSettings& settings, const Progress& progress);

}  // namespace blastcell::cli

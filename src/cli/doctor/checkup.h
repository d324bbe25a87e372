#pragma once
#include <optional>
#include <string>
#include <vector>

#include "codec/describe.h"
#include "engine/sandbox/lab.h"

namespace blastcell::cli {

enum class Level { kOk, kWarning, kProblem };  // With a problem, no guest can run.
BOOST_DESCRIBE_ENUM(Level, kOk, kWarning, kProblem)

struct HostCheck {
  std::string name;
  Level status = Level::kOk;
  std::string detail;
  std::string fix;
};
BOOST_DESCRIBE_STRUCT(HostCheck, (), (name, status, detail, fix))

bool HasProblem(const std::vector<HostCheck>& checks);

struct Checkup {
  std::vector<HostCheck> checks;
  std::optional<sandbox::Platform> platform;
};

// Tries everything that a guest needs, for real, beside any server that is running.
Checkup CheckHost(const sandbox::LabSettings& settings, const Progress& progress);

}  // namespace blastcell::cli

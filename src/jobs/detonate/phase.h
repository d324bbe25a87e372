#pragma once
#include "codec/describe.h"

namespace blastcell::detonate {

// One of the steps in which a victim would run a package.
struct Phase {
  std::string name;
  std::vector<std::string> argv;
  std::string cwd;
  std::vector<std::string> env;
  bool builds = false;  // The later phases start from the guest that this one leaves.
  bool probes = false;  // It makes up arguments, so its failures say nothing about the sample.
};
BOOST_DESCRIBE_STRUCT(Phase, (), (name, argv, cwd, env, builds, probes))

}  // namespace blastcell::detonate

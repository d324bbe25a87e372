#pragma once
#include <map>
#include <string>

#include "detonate/options.h"
#include "detonate/sample.h"

namespace blastcell::detonate {

// Where and how a sample runs.
struct Launch {
  std::string template_name;
  std::string path;
  sandbox::Command command;
  uint32_t seed = 0;  // The guest's identity follows from it.
  std::string hostname;
  std::string machine_id;
  std::string mac;
  bool database = false;

  static Launch Plan(const Sample& sample, const Options& options);
  // Puts the sample and the identity in place. Returns the SHA-256 of each file that it wrote.
  Expected<std::map<std::string, std::string>> Prepare(sandbox::Sandbox& guest,
                                                       const Sample& sample) const;
};

inline constexpr char kPersonaTemplate[] = "persona";

}  // namespace blastcell::detonate

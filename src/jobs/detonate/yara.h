#pragma once
#include <string>

#include "jobs/detonate/helpers/client.h"
#include "model/behaviour.h"

namespace blastcell::detonate {

// YARA rules, compiled and run in a jail.
class Yara {
 public:
  // Compiles the .yar and .yara files below `folder`. kBadInput names the file and line at fault.
  static Expected<Yara> Load(const Path& folder);
  // Adds each match to a report's `signatures`. `what` says what the file is, for people.
  Status Scan(int file, const std::string& what, int process,
              std::vector<model::Signature>& signatures);

 private:
  explicit Yara(Helper helper) : helper_(std::move(helper)) {}
  Helper helper_;
};

}  // namespace blastcell::detonate

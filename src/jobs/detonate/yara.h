#pragma once
#include <string>

#include "jobs/detonate/helpers/client.h"
#include "jobs/detonate/report.h"

namespace blastcell::detonate {

// YARA rules, compiled and run in a jail.
class Yara {
 public:
  // Compiles the .yar and .yara files below `folder`. kBadInput names the file and line at fault.
  static Expected<Yara> Load(const Path& folder);

  struct Subject {
    std::string what;  // For people.
    std::string path;  // For the rules' variables. Empty if it is no file.
    int process = 0;
  };
  // Adds each match to the report's signatures. A failure makes the report incomplete.
  void Scan(const Expected<Fd>& file, const Subject& subject, Report& report);

 private:
  explicit Yara(Helper helper) : helper_(std::move(helper)) {}
  Status AddMatches(int file, const Subject& subject, std::vector<model::Signature>& signatures);

  Helper helper_;
};

}  // namespace blastcell::detonate

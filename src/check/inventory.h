#pragma once
#include <map>

#include "check/check.h"
#include "engine/sandbox/manifest.h"

namespace blastcell::check {

// What the store says should be in the folder, and who needs it.
struct Inventory {
  struct Job {
    std::string id;
    bool has_report = false;
  };

  // Reports the records that are damaged, and those that refer to a missing one.
  static Expected<Inventory> Read(const Path& store_file, Result& result);

  // A snapshot as users know it: itself, or the templates, sandbox and jobs that it is kept for.
  [[nodiscard]] std::set<std::string> UsersOf(const std::string& snapshot) const;

  std::map<std::string, sandbox::Manifest> snapshots;
  std::map<std::string, bool> layers;  // Whether each has been given checksums.
  std::set<std::string> files;
  std::vector<Job> jobs;
  std::map<std::string, std::set<std::string>> users;  // Of each snapshot.
  std::set<std::string> replayed;                      // The generations that jobs ran on.

 private:
  Status Add(const store::Change& record, const std::string& name);  // Fails if it is damaged.
};

}  // namespace blastcell::check

#pragma once
#include <set>
#include <string>
#include <vector>

#include "base/files.h"
#include "base/log.h"

// Verifies a state folder. It changes nothing, needs no server, and works beside one.
namespace blastcell::check {

struct Damage {
  std::string problem;
  std::set<std::string> affects;  // Such as "template base" and "snapshot snap_…".
  std::string remedy;
};

struct Result {
  uint64_t records = 0;
  uint64_t files = 0;
  uint64_t bytes = 0;
  std::vector<Damage> damage;
  std::vector<std::string> notes;  // What is odd but harmless, or could not be verified.
};

// Damage is a result. It fails if there is no state folder, or none that it can open.
Expected<Result> CheckStateFolder(const Path& home, const Progress& progress);

}  // namespace blastcell::check

#pragma once
#include <string>

#include "base/files.h"
#include "jobs/detonate/identity.h"
#include "jobs/detonate/report.h"

namespace blastcell::detonate {

// Another file of the archive that a sample came in.
struct Companion {
  std::string guest_path;  // Relative to the archive's root.
  Path path;
  std::string sha256;
};

struct Sample {
  std::string name;
  Path path;  // As submitted.
  uint64_t size = 0;
  std::string md5, sha1, sha256;
  Identity identity;
  StaticFacts facts;
  Fd runnable;  // With the adjustments made.
  std::string runnable_sha256;
  std::string folder;  // Within its archive: empty, or ending in a slash.
  std::vector<Companion> companions;
  Path dependencies;  // A folder, which need not exist.

  // Identifies a file in a jail.
  static Expected<Sample> Examine(const Path& path, std::string name);
  // The one in a job's inputs, with its dependencies.
  static Expected<Sample> Load(const Path& inputs, std::string name);
  [[nodiscard]] SampleInfo Info() const;
};

// Refuses an empty or oversized sample.
Status CheckSampleSize(uint64_t size);
Status CheckSampleIn(const Path& inputs);  // Also one that is not there.

}  // namespace blastcell::detonate

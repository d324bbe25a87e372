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
  Fd runnable;  // With the adjustments made.
  std::string runnable_sha256;
  std::string folder;  // Within its archive: empty, or ending in a slash.
  std::vector<Companion> companions;

  // Identifies a file in a jail.
  static Expected<Sample> Examine(const Path& path, std::string name);
  // As Examine, and kBadInput if it is nothing that the lab can run or unpack.
  static Expected<Sample> Load(const Path& path, std::string name);
  [[nodiscard]] bool IsContainer() const;
  [[nodiscard]] SampleInfo Info() const;
};

// Refuses an empty or oversized sample.
Status CheckSampleSize(uint64_t size);

}  // namespace blastcell::detonate

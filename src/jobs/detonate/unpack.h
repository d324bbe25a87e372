#pragma once
#include <string>
#include <vector>

#include "jobs/detonate/sample.h"
#include "jobs/job.h"

namespace blastcell::detonate {

struct Unpacked {
  std::vector<Companion> files;       // Nested archives are opened, and stand as folders.
  std::vector<std::string> problems;  // What could not be unpacked.
  bool finished_early = false;        // On request, and with no files.
};

// Opens an archive or a mail in a guest with no network, and copies its files to the job's `work`.
Expected<Unpacked> Unpack(jobs::Context& context, const Sample& container,
                          const std::vector<std::string>& passwords);

}  // namespace blastcell::detonate

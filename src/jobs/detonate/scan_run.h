#pragma once
#include "behaviour/changes.h"
#include "jobs/detonate/yara.h"

// Searches of the bytes that a run left.
namespace blastcell::detonate {

struct Remains {
  const behaviour::Activity& activity;
  const behaviour::Changes& changes;
  std::string sample_sha256;  // The sample is scanned once for all its runs.
  Path evidence;
};

// Scans the files that it changed, the memory of its processes, and what it sent.
void ScanRun(Yara& yara, const Remains& remains, Report& report);
// Adds the URLs in the memory of its processes, if that was copied.
Status AddMemoryIocs(const behaviour::Activity& activity, Report& report);

}  // namespace blastcell::detonate

#pragma once
#include "base/log.h"
#include "jobs/triage/source.h"

// The versions of a triage's target, and what its PoC requires.
namespace blastcell::fetch {

struct TargetFetcher {
  Path folder;  // Of the triage file.
  Path scratch;
  Deadline deadline = kNever;
  Progress progress = NoProgress;

  // `file` names the triage file in errors.
  [[nodiscard]] Expected<triage::Downloads> Fetch(const triage::Source& source,
                                                  const std::string& file) const;
  // The releases in a package's registry, oldest first.
  [[nodiscard]] Expected<std::vector<std::string>> ListReleases(const std::string& purl) const;
};

Path CachedPath(const triage::DownloadedFile& file);

}  // namespace blastcell::fetch

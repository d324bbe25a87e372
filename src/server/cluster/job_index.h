#pragma once
#include <map>

#include "jobs/search.h"
#include "server/cluster/fleet.h"

namespace blastcell::cluster {

// One API server's index of the cluster's jobs. It is a store on that host, which holds a copy of
// their records, and is made again if it is deleted. Thread-safe.
class JobIndex {
 public:
  JobIndex(Fleet& fleet, Path file, const jobs::Kinds& kinds,
           jobs::Finder::ReportOpener open_report)
      : fleet_(fleet),
        file_(std::move(file)),
        kinds_(kinds),
        open_report_(std::move(open_report)) {}

  // Copies what has changed. The result lives as long as this object.
  Expected<jobs::Finder*> Refresh();

 private:
  Status Open();

  Fleet& fleet_;
  const Path file_;
  const jobs::Kinds& kinds_;
  const jobs::Finder::ReportOpener open_report_;
  std::mutex mutex_;
  std::unique_ptr<store::Store> copies_;
  std::optional<jobs::Finder> finder_;
  std::map<std::string, uint64_t> revisions_;  // Of the copies.
  std::pair<uint64_t, size_t> copied_;         // The latest revision, and the count of records.
};

}  // namespace blastcell::cluster

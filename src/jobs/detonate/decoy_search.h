#pragma once
#include "jobs/detonate/helpers/client.h"
#include "jobs/detonate/judge/flows.h"
#include "jobs/detonate/report.h"

namespace blastcell::detonate {

// Looks for the marks of decoys in a run's evidence, in a jailed helper that starts on first need.
class DecoySearch {
 public:
  DecoySearch(const std::vector<Decoy>& decoys, Path evidence)
      : decoys_(decoys), evidence_(std::move(evidence)) {}

  // Gives the report its `flows`, also if not all of the traffic could be searched.
  Status AddFlows(const behaviour::Activity& activity, Report& report);
  // Tells of each decoy that was removed or rewritten whether its content is still on the disk.
  Status AddLosses(behaviour::Changes& changes, bool disk_is_current);

 private:
  Expected<std::vector<Sent>> InTraffic(const model::Traffic& traffic);
  Expected<SearchResult> Search(const Expected<Fd>& file, std::string_view how);

  const std::vector<Decoy>& decoys_;
  Path evidence_;
  std::optional<Helper> helper_;
  bool cut_ = false;
};

}  // namespace blastcell::detonate

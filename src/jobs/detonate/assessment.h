#pragma once
#include "behaviour/outcome.h"
#include "jobs/detonate/detonation.h"
#include "jobs/detonate/launch.h"

namespace blastcell::detonate {

// All that was gathered from a run, once its guest is gone.
struct RunRecord {
  behaviour::Run run;
  behaviour::Activity activity;
  behaviour::Changes changes;
  bool disk_is_current = false;
  std::map<std::string, std::string> placed;  // The lab's own files, with their SHA-256.
  std::vector<Decoy> decoys;
  int64_t started_at = 0;
  std::vector<Doubt> doubts;  // Of the sample's own run.
  std::optional<Doubt> unknown_protocol;
  std::string starvation;  // The problem, if the lab did not keep up.
};

// Adds the behaviour, flows, signatures and indicators to a report that has its traffic, and
// returns the doubts.
std::vector<Doubt> Assess(const RunSetup& setup, const Launch& launch, RunRecord& record,
                          report::EvidenceWriter& evidence, Report& report);

}  // namespace blastcell::detonate

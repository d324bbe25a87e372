#pragma once
#include <string>
#include <vector>

#include "base/json_fwd.h"
#include "jobs/triage/findings.h"
#include "jobs/triage/poc.h"

// The report of a triage: schemas/triage.schema.json.
namespace blastcell::triage {

std::vector<Probe> ProbesOf(const std::vector<Findings>& findings);

// "reproduced in 3 of 50 attempts from a clean snapshot of 3.2.1; 11 more crashed without control"
std::string Sentence(const Findings& findings);

Json MakeReport(const Spec& spec, const Poc& poc, const std::vector<Findings>& findings,
                bool bisected);

}  // namespace blastcell::triage

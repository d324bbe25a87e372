#pragma once
#include "jobs/triage/poc.h"
#include "jobs/triage/report.h"

// From the evidence of a sweep to its report.
namespace blastcell::triage {

// "reproduced in 3 of 50 attempts from a clean snapshot of 3.2.1; 11 more crashed without control"
std::string Sentence(const VersionEvidence& evidence, const VersionResult& judged);

// All but the traced attempt and the manifest's hash.
Report MakeReport(const Spec& spec, const Poc& poc, const std::vector<VersionEvidence>& evidence,
                  Search search);
// `evidence` is of the patched version; null if there was none to patch.
void AddPatch(Report& report, PatchReport patch, const Spec& spec, const VersionSpec* version,
              const VersionEvidence* evidence);
void AddTracedAttempt(Report& report, TracedAttempt traced);

// Makes a finished report incomplete for `problem`: every version is inconclusive, and there is no
// range. The counts and the evidence stay.
void MarkDisturbed(Report& report, const std::string& problem);

}  // namespace blastcell::triage

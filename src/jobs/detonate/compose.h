#pragma once
#include <string>
#include <vector>

#include "base/files.h"
#include "jobs/detonate/verdict.h"

// Reports within a report: an archive's members, a run's branches, the run before an escalation.
namespace blastcell::detonate {

// Writes report.json and report.html.
Status WritePart(const Json& part, const Path& folder);
// Judges `part`, and writes its report and exports to `folder` below `output`.
Status PublishPart(Json& part, const std::vector<Doubt>& doubts, const Path& output,
                   const std::string& folder);
// Adds a judged part's problems, signatures and indicators to `whole`, under its name.
void LiftFindings(Json& whole, const Json& part, const std::string& name);
// The doubt that an inconclusive part casts on the whole.
void LiftDoubt(std::vector<Doubt>& doubts, const Json& part, const std::string& name);
// What a run did and `main` did not (`only_here`), and the reverse (`only_in_main`).
Json Differences(const Json& run, const Json& main);

}  // namespace blastcell::detonate

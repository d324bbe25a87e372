#pragma once
#include "base/files.h"
#include "jobs/detonate/report.h"
#include "model/review.h"

// A judged report in the formats of other tools.
namespace blastcell::detonate {

// Each gives an analyst's verdict in place of ours, and STIX and MISP have the tags. Ids follow
// from the report, so that a later export updates an earlier one.
std::string IocsAsCsv(const Report& report, const model::Review& review = {});
std::string AsStix(const Report& report, const model::Review& review = {});  // A STIX 2.1 bundle.
std::string AsMisp(const Report& report, const model::Review& review = {});  // A MISP event.
std::string AsSarif(const Report& report, const model::Review& review = {});

// Those for the report, and the first three for each of its parts, by their names in the output.
std::map<std::string, std::string> ReviewedExports(const Report& report,
                                                   const model::Review& review);

// Writes the first three, as iocs.csv, stix.json and misp.json.
Status WriteIndicators(const Report& report, const Path& output);
// The same and, if files were kept, dropped.zip. A failure becomes one of the report's notes.
void WriteExports(Report& report, const Path& output);

}  // namespace blastcell::detonate

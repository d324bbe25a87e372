#pragma once
#include "base/files.h"
#include "jobs/detonate/report.h"

// A judged report in the formats of other tools.
namespace blastcell::detonate {

std::string IocsAsCsv(const Report& report);
std::string AsStix(const Report& report);  // A STIX 2.1 bundle.
std::string AsMisp(const Report& report);  // A MISP event.

// Writes those three, as iocs.csv, stix.json and misp.json.
Status WriteIndicators(const Report& report, const Path& output);
// The same and, if files were kept, dropped.zip. A failure becomes one of the report's notes.
void WriteExports(Report& report, const Path& output);

}  // namespace blastcell::detonate

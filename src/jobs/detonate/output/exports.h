#pragma once
#include <string>

#include "base/files.h"
#include "base/json_fwd.h"

// A judged report in the formats of other tools.
namespace blastcell::detonate {

std::string IocsAsCsv(const Json& report);
Json AsStix(const Json& report);  // A STIX 2.1 bundle.
Json AsMisp(const Json& report);  // A MISP event.

// Writes those three, as iocs.csv, stix.json and misp.json.
Status WriteIndicators(const Json& report, const Path& output);
// The same and, if files were kept, dropped.zip. A failure becomes one of the report's notes.
void WriteExports(Json& report, const Path& output);

}  // namespace blastcell::detonate

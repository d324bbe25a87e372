#pragma once
#include <string>
#include <vector>

#include "model/envelope.h"
#include "model/finding.h"

namespace blastcell::report {

struct SarifResult {
  model::Finding rule;
  std::string message;
  std::string key;  // Tells it from the rule's other results, also in the next run.
};

struct SarifRun {
  std::string file;  // The name of the input, which every result points to.
  std::string version;
  std::vector<SarifResult> results;
  std::string suppressed_by;  // If not empty, why no result counts.
};

// A SARIF 2.1.0 log. A report that is not complete gets a result that says so, since most readers
// show nothing but results.
std::string Sarif(const model::Envelope& report, SarifRun run);

}  // namespace blastcell::report

#pragma once
#include "jobs/triage/judge/result.h"

namespace blastcell::triage {

struct Range {
  std::string introduced;
  codec::Nullable<std::string> fixed;
  bool at_or_before = false;
  codec::Nullable<std::string> after;
  std::string last_affected;
  std::vector<std::string> unknown;
  std::string summary;

  static void Annotate(codec::Notes<Range>& notes) {
    notes.About("A run of versions that reproduce, with none between them that did not.");
    notes(&Range::fixed).About("The first later version with no hit.");
    notes(&Range::at_or_before).About("No earlier version is known to have no hit.");
    notes(&Range::after).About("The last earlier version with no hit.");
    notes(&Range::unknown).About("Untested or inconclusive versions, from `after` to `fixed`.");
  }
};
BOOST_DESCRIBE_STRUCT(Range, (),
                      (introduced, fixed, at_or_before, after, last_affected, unknown, summary))

enum class Wording { kVersions, kCommits };  // Of the summaries.
std::vector<Range> FindRanges(const std::vector<VersionResult>& oldest_first,
                              Wording wording = Wording::kVersions);

}  // namespace blastcell::triage

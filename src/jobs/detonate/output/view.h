#pragma once
#include <string>
#include <vector>

#include "report/html.h"

// What the terminal summary and the page have in common. Text is not yet Printable.
namespace blastcell::detonate {

struct TreeLine {
  const Json* process;
  std::string branches;  // Such as "│  └─ ".
  size_t depth = 0;
};
// The first `limit` processes in tree order, without the forks that did nothing but fork.
std::vector<TreeLine> ProcessTree(const Json& report, size_t limit, size_t& left_out);

report::Tone VerdictTone(std::string_view verdict);
report::Tone SeverityTone(std::string_view severity);
std::string CommandLine(const Json& process);
std::string ProcessRemarks(const Json& process);  // "root, exit 1".
std::string DescribeSample(const Json& sample);   // "shell script, 1.2 KiB".
std::string DescribeRun(const Json& report);      // "exited with 0 after 1.2 s".
std::string DescribeChange(const Json& file);     // "created, then deleted".
// The branches of a run and the run before its escalation, each with a title.
std::vector<std::pair<std::string, const Json*>> OtherRuns(const Json& report);
// Defangs the addresses, and the report's domains and URLs, in a line of prose.
std::string DefangWithin(std::string text, const Json& report);

}  // namespace blastcell::detonate

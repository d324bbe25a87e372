#pragma once
#include "jobs/detonate/report.h"
#include "report/html.h"

// What the terminal summary and the page have in common. Text is not yet Printable.
namespace blastcell::detonate {

report::Tone VerdictTone(Verdict verdict);
std::string DescribeSample(const SampleInfo& sample);  // "shell script, 1.2 KiB".
std::string DescribeRun(const Report& report);         // "exited with 0 after 1.2 s".
std::string DescribePackage(const Report& report);     // "left-pad 1.3.0", or "".
// What an analyst looks at first, each with a label.
std::vector<std::pair<std::string, std::string>> DescribeDocument(const Document& document);
// The run before an escalation, the earlier release and the branches, each with a title.
std::vector<std::pair<std::string, const Report*>> OtherRuns(const Report& report);
// The domains and addresses among the indicators, which prose shows defanged.
std::vector<std::string> HostsOf(const Report& report);
std::vector<std::string> SummaryOf(const Report& report,
                                   const std::vector<std::string>& hosts);  // Defanged.

}  // namespace blastcell::detonate

#pragma once
#include <string>
#include <vector>

#include "base/json_fwd.h"
#include "report/html.h"

// A triage report for people and for other tools. Each of these reads only the report.
namespace blastcell::triage {

std::string TerminalSummary(const Json& report);
std::vector<std::string> Outcomes(const Json& report);  // Each version's result.
std::string HtmlPage(const Json& report);
std::string MarkdownNote(const Json& report);
// Drafts for a person to finish. No result ever becomes `not_affected` or `fixed` in OpenVEX.
Json OsvDraft(const Json& report);
Json OpenVexDraft(const Json& report);

// What they share.
enum class Round { kDown, kUp };
std::string Percent(double rate, Round round);  // "7.2%"
std::string IntervalOf(const Json& version);    // "1.2% to 16.6%"
std::string TitleOf(const Json& report);
report::Tone ToneOf(const Json& version);
std::string EditsOf(const Json& report);  // "none", or a sentence.
// What a reader should know before trusting the ranges.
std::vector<std::string> CaveatsOf(const Json& report);

}  // namespace blastcell::triage

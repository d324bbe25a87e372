#pragma once
#include <string>
#include <vector>

#include "jobs/triage/report.h"
#include "report/html.h"

// A triage report for people and for other tools. Each of these reads only the report.
namespace blastcell::triage {

std::string TerminalSummary(const Report& report);
std::vector<std::string> Outcomes(const Report& report);  // Each version's result.
std::string HtmlPage(const Report& report);
std::string MarkdownNote(const Report& report);
// Drafts for a person to finish, as JSON text. No result ever becomes `not_affected` or `fixed` in
// OpenVEX.
std::string OsvDraft(const Report& report);
std::string OpenVexDraft(const Report& report);

// What they share.
enum class Round { kDown, kUp };
std::string Percent(double rate, Round round);  // "7.2%"
std::string IntervalOf(const Counts& counts);   // "1.2% to 16.6%"
double HitRate(const Counts& counts);           // 0 without any attempt.
std::string TitleOf(const Report& report);
report::Tone ToneOf(Result result);
std::string EditsOf(const Report& report);                 // "none", or a sentence.
std::vector<std::string> EarlierOf(const Report& report);  // A line for each.
std::string OriginOf(const VersionReport& version);        // Empty if it has none.
// What a reader should know before trusting the ranges.
std::vector<std::string> CaveatsOf(const Report& report);

}  // namespace blastcell::triage

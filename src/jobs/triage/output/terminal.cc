#include "report/terminal.h"

#include <set>

#include "base/text.h"
#include "jobs/triage/output/present.h"

namespace blastcell::triage {
namespace {

// Ten cells: filled up to the rate, and dotted up to its upper bound.
std::string Bar(const VersionReport& version) {
  const double rate = HitRate(version);
  const double high = version.interval95.at(1);
  std::string bar;
  for (int cell = 0; cell < 10; ++cell)
    bar += cell < rate * 10 ? '#' : cell < high * 10 ? '.' : ' ';
  return Cat("|", bar, "|");
}

std::string Item(std::string_view text) { return Cat("  ", Printable(text), "\n"); }

}  // namespace

std::string TerminalSummary(const Report& report) {
  std::vector<std::vector<std::string>> rows = {
      {"VERSION", "RESULT", "HITS", "RATE", "95% INTERVAL", "CRASHES", "TIMEOUTS", "LAB ERRORS"}};
  std::string sentences, ranges, crashes, caveats, kept, conditions;
  std::set<std::string> said;
  for (const VersionReport& version : report.versions) {
    const std::string& name = version.version;
    rows.push_back({name, codec::WordFor(version.result), Cat(version.hits, "/", version.attempts),
                    Bar(version), IntervalOf(version), Cat(version.crashes_without_control),
                    Cat(version.timeouts), Cat(version.lab_errors)});
    sentences +=
        Cat("  ", report::Paint(Cat(name, ": ", version.summary), ToneOf(version.result)), "\n");
    if (version.matched) sentences += Item("  matched: " + *version.matched);
    for (const CrashGroup& crash : version.crashes) {
      crashes += Item(Cat(name, ": ", crash.count, " x ", crash.signature));
    }
    if (version.open_shell) {
      kept += Item(Cat(name, ", until ", version.kept_until.value_or("").substr(0, 10), ": ",
                       *version.open_shell));
    }
    const std::string under = Join(version.conditions, "; ");
    if (!under.empty() && said.insert(under).second) conditions += Item(under);
  }
  for (const Range& range : report.ranges) ranges += Item(range.summary);
  for (const std::string& caveat : CaveatsOf(report)) caveats += Item(caveat);
  std::string earlier;
  for (const std::string& line : EarlierOf(report)) earlier += Item(line);
  const std::string patch =
      report.patch ? Item(Cat(report.patch->name, ": ", codec::WordFor(report.patch->result))) +
                         Item("  " + report.patch->summary)
                   : "";
  return Cat(Printable(TitleOf(report)), "\n",
             Item(Cat("PoC sha256 ", report.poc.sha256, "; edits: ", EditsOf(report))), "\n",
             report::Columns(rows, rows.size()), report::Block("Results", sentences),
             report::Block("Ranges", ranges), report::Block("Patch", patch),
             report::Block("Crashes", crashes), report::Block("Earlier reports", earlier),
             report::Block("The rates hold under", conditions), report::Block("Take care", caveats),
             report::Block("A shell in the first hit's VM", kept), report::ProblemsBlock(report));
}

}  // namespace blastcell::triage

#include "report/terminal.h"

#include <set>

#include "base/json.h"
#include "base/text.h"
#include "jobs/triage/present.h"

namespace blastcell::triage {
namespace {

// Ten cells: filled up to the rate, and dotted up to its upper bound.
std::string Bar(const Json& version) {
  const auto attempts = static_cast<double>(Integer(version, "attempts"));
  const double rate = attempts > 0 ? Real(version, "hits") / attempts : 0;
  const double high = Member(version, "interval95").at(1);
  std::string bar;
  for (int cell = 0; cell < 10; ++cell)
    bar += cell < rate * 10 ? '#' : cell < high * 10 ? '.' : ' ';
  return Cat("|", bar, "|");
}

std::string Item(std::string_view text) { return Cat("  ", Printable(text), "\n"); }

}  // namespace

std::string TerminalSummary(const Json& report) {
  std::vector<std::vector<std::string>> rows = {
      {"VERSION", "RESULT", "HITS", "RATE", "95% INTERVAL", "CRASHES", "TIMEOUTS", "LAB ERRORS"}};
  std::string sentences, ranges, crashes, caveats, kept, conditions;
  std::set<std::string> said;
  for (const Json& version : Member(report, "versions")) {
    const std::string name = Text(version, "version");
    rows.push_back({name, Text(version, "result"),
                    Cat(Integer(version, "hits"), "/", Integer(version, "attempts")), Bar(version),
                    IntervalOf(version), Cat(Integer(version, "crashes_without_control")),
                    Cat(Integer(version, "timeouts")), Cat(Integer(version, "lab_errors"))});
    sentences +=
        Cat("  ", report::Paint(Cat(name, ": ", Text(version, "summary")), ToneOf(version)), "\n");
    for (const Json& crash : Member(version, "crashes")) {
      crashes += Item(Cat(name, ": ", Integer(crash, "count"), " x ", Text(crash, "signature")));
    }
    if (!Text(version, "open_shell").empty()) {
      kept += Item(Cat(name, ", until ", Text(version, "kept_until").substr(0, 10), ": ",
                       Text(version, "open_shell")));
    }
    const std::string under = Join(Texts(version, "conditions"), "; ");
    if (!under.empty() && said.insert(under).second) conditions += Item(under);
  }
  for (const Json& range : Member(report, "ranges")) ranges += Item(Text(range, "summary"));
  for (const std::string& caveat : CaveatsOf(report)) caveats += Item(caveat);
  return Cat(
      Printable(TitleOf(report)), "\n",
      Item(Cat("PoC sha256 ", Text(Member(report, "poc"), "sha256"), "; edits: ", EditsOf(report))),
      "\n", report::Columns(rows, rows.size()), report::Block("Results", sentences),
      report::Block("Ranges", ranges), report::Block("Crashes", crashes),
      report::Block("The rates hold under", conditions), report::Block("Take care", caveats),
      report::Block("A shell in the first hit's VM", kept), report::ProblemsBlock(report));
}

}  // namespace blastcell::triage

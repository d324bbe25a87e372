#include "jobs/detonate/output/summary.h"

#include "base/json.h"
#include "base/text.h"
#include "jobs/detonate/output/view.h"
#include "report/terminal.h"

namespace blastcell::detonate {
namespace {

using report::Block;
using report::Columns;
using report::Shorten;
using Rows = std::vector<std::vector<std::string>>;

constexpr size_t kWidth = 110;
constexpr size_t kTreeLines = 40;
constexpr size_t kOutputLines = 8;

std::string Line(const std::string& text, const Json& report) {
  return Shorten(Printable(DefangWithin(Shorten(text, 4 * kWidth), report)), kWidth);
}

std::string Heading(const Json& report) {
  const Json& sample = Member(report, "sample");
  const std::string verdict = Text(report, "verdict");
  std::string text = Cat(Printable(Text(sample, "name")), ": ",
                         report::Paint(verdict, VerdictTone(verdict)), '\n');
  const auto add = [&](const char* label, const std::string& value) {
    if (!value.empty()) text += Cat("  ", label, Printable(value), '\n');
  };
  for (const std::string& reason : Texts(report, "reasons")) add("why       ", reason);
  for (const std::string& suggestion : Texts(report, "suggestions")) add("next      ", suggestion);
  add("sample    ", DescribeSample(sample));
  add("sha256    ", Text(sample, "sha256"));
  add("from      ", Text(Member(report, "container"), "name"));
  add("adjusted  ", Join(Texts(sample, "adjustments"), "; "));
  if (!report.contains("members")) add("run       ", DescribeRun(report));
  for (const std::string& note : Texts(report, "notes")) add("note      ", note);
  if (report.contains("kept_sandbox"))
    add("kept      ", "blastcell sandbox shell " + Text(report, "kept_sandbox"));
  return text;
}

std::string Signatures(const Json& report) {
  std::string lines;
  for (const Json& signature : Member(report, "signatures")) {
    const std::string severity = Text(signature, "severity");
    std::vector<std::string> tags = Texts(signature, "attack");
    if (!Text(signature, "author").empty()) tags.push_back("by " + Text(signature, "author"));
    lines += Cat("  ", report::Paint(severity, SeverityTone(severity)),
                 std::string(8 - std::min<size_t>(severity.size(), 6), ' '),
                 Printable(Text(signature, "title")),
                 tags.empty() ? "" : Cat(" (", Printable(Join(tags, ", ")), ')'), '\n');
    const Json& evidence = Member(signature, "evidence");
    for (size_t i = 0; i < std::min<size_t>(evidence.size(), 2); ++i) {
      lines += Cat("            ", Line(Text(evidence[i], "text"), report), '\n');
    }
  }
  return Block("Signatures", lines);
}

std::string Processes(const Json& report) {
  size_t left_out = 0;
  std::string lines;
  for (const TreeLine& line : ProcessTree(report, kTreeLines, left_out)) {
    const std::string remarks = Printable(ProcessRemarks(*line.process));
    lines += Cat("  ", line.branches, Line(CommandLine(*line.process), report),
                 remarks.empty() ? "" : Cat("  (", remarks, ')'), '\n');
  }
  if (left_out > 0) lines += Cat("  and ", left_out, " more\n");
  return Block("Processes", lines);
}

std::string Files(const Json& report) {
  Rows rows;
  for (const Json& file : Member(report, "files")) {
    rows.push_back({DescribeChange(file),
                    Shorten(Text(file, "path"), 70) + (Text(file, "type") == "folder" ? "/" : ""),
                    Text(file, "sha256").substr(0, 12)});
  }
  return Block("Files", Columns(rows));
}

std::string Output(const Json& report, const char* stream, const char* title) {
  const std::string text = Text(Member(report, "run"), stream);
  if (Trim(text).empty()) return "";
  Rows rows;
  for (const std::string& line : Split(text.substr(0, text.find_last_not_of('\n') + 1), '\n')) {
    rows.push_back({rows.size() < kOutputLines ? Line(line, report) : ""});
  }
  return Block(title, Columns(rows, kOutputLines));
}

std::string Comparisons(const Json& report) {
  std::string text;
  for (const auto& [title, run] : OtherRuns(report)) {
    Rows rows;
    for (const auto& [list, label] :
         {std::pair{"only_here", "only there"}, {"only_in_main", "not there"}}) {
      for (const std::string& fact : Texts(Member(*run, "differences"), list)) {
        rows.push_back({label, Line(fact, report)});
      }
    }
    if (rows.empty()) rows.push_back({"it did the same"});
    text += Block(Cat(title, ": ", Text(*run, "verdict")), Columns(rows));
  }
  return text;
}

}  // namespace

std::string Summary(const Json& report) {
  std::string text = Heading(report) + report::ProblemsBlock(report);
  if (report.contains("members")) {
    for (const Json& member : report["members"]) text += Cat("\n--- ", Summary(member));
    return text;
  }
  return Cat(text, Signatures(report), Processes(report), Files(report),
             report::NetworkBlock(Member(report, "network")), Output(report, "stdout", "Output"),
             Output(report, "stderr", "Error output"), Comparisons(report));
}

}  // namespace blastcell::detonate

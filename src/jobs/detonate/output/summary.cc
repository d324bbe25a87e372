#include "jobs/detonate/output/summary.h"

#include "base/text.h"
#include "behaviour/view.h"
#include "jobs/detonate/judge/escalation.h"
#include "jobs/detonate/output/view.h"
#include "report/terminal.h"

namespace blastcell::detonate {
namespace {

using report::Block;
using report::Columns;
using Hosts = std::vector<std::string>;
using TextRows = std::vector<std::vector<std::string>>;

constexpr size_t kLineWidth = 110;
constexpr size_t kTreeLines = 40;
constexpr size_t kOutputLines = 8;

std::string SafeLine(const std::string& text, const Hosts& hosts) {
  const std::string defanged =
      behaviour::DefangWithin(report::Shorten(text, 4 * kLineWidth), hosts);
  return report::Shorten(Printable(defanged), kLineWidth);
}

std::string HeadingBlock(const Report& report, const Hosts& hosts) {
  std::string text =
      Cat(Printable(report.sample.name), ": ",
          report::Paint(codec::WordFor(report.verdict), VerdictTone(report.verdict)), '\n');
  const auto add = [&](const char* label, const std::string& value) {
    if (!value.empty()) text += Cat("  ", label, Printable(value), '\n');
  };
  for (const std::string& sentence : SummaryOf(report, hosts)) add("", sentence);
  for (const std::string& reason : report.reasons)
    add("why       ", behaviour::DefangWithin(reason, hosts));
  for (const std::string& suggestion : report.suggestions) add("next      ", suggestion);
  add("sample    ", DescribeSample(report.sample));
  add("package   ", DescribePackage(report));
  if (report.static_) add("packer    ", report.static_->packer);
  add("sha256    ", report.sample.sha256);
  if (report.container) add("from      ", report.container->name);
  add("adjusted  ", Join(report.sample.adjustments, "; "));
  if (report.HasRun()) add("run       ", DescribeRun(report));
  for (const std::string& note : report.notes) add("note      ", note);
  if (report.kept_sandbox) add("kept      ", "blastcell sandbox shell " + *report.kept_sandbox);
  return text;
}

std::string SignaturesBlock(const Report& report, const Hosts& hosts) {
  std::string lines;
  for (const model::Signature& signature : report.signatures) {
    const std::string& severity = codec::WordFor(signature.severity);
    std::vector<std::string> tags = signature.attack;
    if (!signature.author.empty()) tags.push_back("by " + signature.author);
    lines += Cat("  ", report::Paint(severity, behaviour::SeverityTone(signature.severity)),
                 std::string(8 - severity.size(), ' '), Printable(signature.title),
                 tags.empty() ? "" : Cat(" (", Printable(Join(tags, ", ")), ')'), '\n');
    for (size_t i = 0; i < std::min<size_t>(signature.evidence.size(), 2); ++i) {
      lines += Cat("            ", SafeLine(signature.evidence[i].text, hosts), '\n');
    }
  }
  return Block("Signatures", lines);
}

std::string ProcessesBlock(const Report& report, const Hosts& hosts) {
  size_t left_out = 0;
  std::string lines;
  for (const behaviour::TreeLine& line : behaviour::ProcessTree(report, kTreeLines, left_out)) {
    const std::string remarks = Printable(behaviour::ProcessRemarks(*line.process));
    lines += Cat("  ", line.branches, SafeLine(behaviour::CommandLine(*line.process), hosts),
                 remarks.empty() ? "" : Cat("  (", remarks, ')'), '\n');
  }
  if (left_out > 0) lines += Cat("  and ", left_out, " more\n");
  return Block("Processes", lines);
}

std::string FilesBlock(const Report& report) {
  TextRows rows;
  for (const model::FileChange& file : report.files) {
    rows.push_back({behaviour::DescribeChange(file), behaviour::DescribePath(file, 70),
                    file.sha256.value_or("").substr(0, 12)});
  }
  return Block("Files", Columns(rows));
}

std::string OutputBlock(const char* title, const std::string& text, const Hosts& hosts) {
  if (Trim(text).empty()) return "";
  TextRows rows;
  for (const std::string& line : Split(text.substr(0, text.find_last_not_of('\n') + 1), '\n')) {
    rows.push_back({rows.size() < kOutputLines ? SafeLine(line, hosts) : ""});
  }
  return Block(title, Columns(rows, kOutputLines));
}

std::string OtherRunBlocks(const Report& report, const Hosts& hosts) {
  std::string text;
  for (const auto& [title, run] : OtherRuns(report)) {
    const Differences differences = run->differences.value_or(Differences());
    TextRows rows;
    for (const std::string& line : differences.only_here) {
      rows.push_back({"only there", SafeLine(line, hosts)});
    }
    for (const std::string& line : differences.only_in_main) {
      rows.push_back({"not there", SafeLine(line, hosts)});
    }
    if (rows.empty()) rows.push_back({"it did the same"});
    text += Block(Cat(title, ": ", codec::WordFor(run->verdict)), Columns(rows));
  }
  return text;
}

std::string UnrunBlocks(const Report& report, const Hosts& hosts) {
  std::string text;
  for (const Document& document : report.documents.value_or(std::vector<Document>())) {
    TextRows rows;
    for (const auto& [label, value] : DescribeDocument(document))
      rows.push_back({label, SafeLine(value, hosts)});
    text += Block(Printable(document.path), Columns(rows));
  }
  TextRows rows;
  for (const NotRun& part : report.not_run.value_or(std::vector<NotRun>())) {
    rows.push_back({report::Shorten(part.path.value_or(part.what), 60),
                    SafeLine(part.reason.value_or(part.why), hosts)});
  }
  return text + Block("Not run", Columns(rows));
}

std::string RunBlocks(const Report& report, const Hosts& hosts) {
  return Cat(ProcessesBlock(report, hosts), FilesBlock(report),
             report::NetworkBlock(report.traffic()),
             OutputBlock("Output", report.run.stdout_, hosts),
             OutputBlock("Error output", report.run.stderr_, hosts));
}

}  // namespace

std::string Summary(const Report& report) {
  const Hosts hosts = HostsOf(report);
  std::string text = Cat(HeadingBlock(report, hosts), report::ProblemsBlock(report),
                         SignaturesBlock(report, hosts), UnrunBlocks(report, hosts));
  if (report.HasRun()) text += RunBlocks(report, hosts);
  for (const Report& phase : report.Phases()) {
    text += Cat("\n--- ", Printable(phase.phase.value_or("")), ": ", codec::WordFor(phase.verdict),
                ", ", DescribeRun(phase), '\n');
    if (phase.verdict != Verdict::kNoFindings || UsedNetwork(phase))
      text += RunBlocks(phase, hosts);
  }
  text += OtherRunBlocks(report, hosts);
  for (const Report& member : report.Members()) text += Cat("\n--- ", Summary(member));
  return text;
}

}  // namespace blastcell::detonate

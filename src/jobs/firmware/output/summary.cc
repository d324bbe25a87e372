#include "jobs/firmware/output/summary.h"

#include <map>

#include "base/text.h"
#include "report/terminal.h"

namespace blastcell::firmware {
namespace {

using report::Block;

constexpr size_t kMaxTextsShown = 10;

enum class Headings { kWithout, kWith };

// A row for each item, and a column for each of the members.
template <Headings kHeadings = Headings::kWithout, typename T, typename... Members>
std::string ColumnsOf(const std::vector<T>& list, Members... members) {
  std::vector<std::vector<std::string>> rows;
  for (const T& item : list) {
    const std::vector<codec::Field> fields = codec::FieldsOf(item, members...);
    if (kHeadings == Headings::kWith && rows.empty()) {
      rows.emplace_back();
      for (const codec::Field& field : fields) rows.back().emplace_back(field.name);
    }
    rows.emplace_back();
    for (const codec::Field& field : fields) {
      rows.back().push_back(report::Shorten(report::Plain(field.view), 100));
    }
  }
  return report::Columns(rows);
}

std::string Headline(const Report& report) {
  std::string line = ImageName(report) + ": ";
  const RootFilesystem* root = ValueOf(report.rootfs);
  if (report.from_snapshot) return Printable(line) + "a booted device\n";
  if (root == nullptr || report.system) {
    return Printable(line + report.system.value_or("not unpacked")) +
           (report.parts ? Cat(", with its parts in ", *report.parts, "\n") : "\n");
  }
  line += root->filesystem + ", ";
  if (root->arch && root->endian) {
    line += Cat(*root->arch, " ", codec::WordFor(*root->endian), "-endian, ");
  }
  line += Cat(report::Count(root->regular_files, "file"), ", ",
              report::Count(root->symlinks, "symlink"), ", ",
              report::Count(ItemsOf(report.components).size(), "component"));
  return Printable(line) + "\n";
}

std::string BootBlocks(const Report& report) {
  if (!report.boot) return "";
  const Boot& boot = *report.boot;
  std::vector<std::vector<std::string>> rows = {
      {"reached", Cat(codec::WordFor(boot.reached), " after ",
                      report::Plain(codec::ViewOf(boot.seconds)), " s")}};
  for (const std::string& advice : ItemsOf(boot.advice)) rows.push_back({"advice", advice});
  if (const std::string* snapshot = ValueOf(report.snapshot)) {
    rows.push_back({"snapshot", *snapshot});
  }
  if (report.program) {
    const std::optional<int>& code = report.program->exit_code;
    rows.push_back({"program", code ? Cat("ended with ", *code) : "still running"});
  }
  return Block("Boot", report::Columns(rows)) +
         Block("Output", report.program ? Printable(report.program->output, true) : "") +
         Block("Interventions",
               ColumnsOf(ItemsOf(boot.interventions), &Intervention::id, &Intervention::detail)) +
         Block("Services", ColumnsOf<Headings::kWith>(
                               ItemsOf(report.services), &Service::protocol, &Service::port,
                               &Service::process, &Service::lan, &Service::wan,
                               &Service::http_status, &Service::tls, &Service::needs)) +
         Block("Crashes",
               ColumnsOf(ItemsOf(boot.crashes), &Crash::process, &Crash::signal, &Crash::place)) +
         (report.network ? report::NetworkBlock(*report.network) : "");
}

std::string FilesystemsBlock(const std::vector<ImageFilesystem>& all) {
  using One = ImageFilesystem;
  if (all.size() < 2) return "";
  return Block("Filesystems",
               ColumnsOf<Headings::kWith>(all, &One::id, &One::role, &One::filesystem,
                                          &One::regular_files, &One::archive));
}

std::string VulnerabilitiesBlock(const Report& report) {
  using One = Vulnerability;
  if (!report.feed) return "";
  return Block("Vulnerabilities", ColumnsOf(ItemsOf(report.vulnerabilities), &One::id, &One::score,
                                            &One::component, &One::version, &One::exposure) +
                                      Cat("  ", Printable(WhatWasChecked(report)), "\n"));
}

std::string CasesBlock(const std::vector<CaseReport>& cases) {
  if (cases.empty()) return "";
  std::map<std::string, int> counts;
  std::vector<CaseReport> notable;
  for (const CaseReport& one : cases) {
    ++counts[codec::WordFor(one.result)];
    if (one.result != CaseResult::kPassed) notable.push_back(one);
  }
  std::vector<std::string> parts;
  parts.reserve(counts.size());
  for (const auto& [result, count] : counts) parts.push_back(Cat(count, " ", result));
  return Block("Cases",
               ColumnsOf(notable, &CaseReport::result, &CaseReport::name, &CaseReport::reason) +
                   Cat("  ", Join(parts, ", "), "\n"));
}

std::string FuzzingBlock(const std::optional<Fuzzing>& fuzzing) {
  if (!fuzzing) return "";
  using One = FaultGroup;
  const std::string faults = ColumnsOf<Headings::kWith>(fuzzing->faults, &One::name, &One::inputs,
                                                        &One::first_seconds, &One::reproduced);
  return Block("Fuzzing", Cat("  ", fuzzing->Sentence(), "\n",
                              fuzzing->faults.empty() ? "  No input broke the device.\n" : faults));
}

std::string DiffBlocks(const Diff& diff) {
  std::string text;
  for (const auto& [name, changes] : diff.Parts()) {
    // A file's description is too long for a terminal.
    const std::string table =
        diff.files && &changes == &*diff.files
            ? ColumnsOf(changes, &Change::change, &Change::name)
            : ColumnsOf(changes, &Change::change, &Change::name, &Change::a, &Change::b);
    text += Block(Cat(report::Count(changes.size(), "change"), " in ", name), table);
  }
  for (size_t shown = 0; const Change& change : ItemsOf(diff.files)) {
    if (!change.text || ++shown > kMaxTextsShown) continue;
    text += Block(change.name, Printable(report::Shorten(*change.text, 1000), true) + "\n");
  }
  return text;
}

}  // namespace

std::string Summary(const Report& report) {
  if (report.a && report.b) {
    const Diff* diff = ValueOf(report.diff);
    return Cat("a  ", Headline(*report.a), "b  ", Headline(*report.b),
               diff == nullptr ? "" : DiffBlocks(*diff),
               report::ProblemsBlock(report, FailureOf(report)));
  }
  return Headline(report) +
         Block("Layers",
               ColumnsOf(ItemsOf(report.layers), &Layer::format, &Layer::offset, &Layer::detail)) +
         FilesystemsBlock(ItemsOf(report.filesystems)) +
         Block("Findings", ColumnsOf(ItemsOf(report.findings), &Finding::severity, &Finding::title,
                                     &Finding::path)) +
         VulnerabilitiesBlock(report) + BootBlocks(report) + FuzzingBlock(report.fuzzing) +
         CasesBlock(ItemsOf(report.cases)) + report::ProblemsBlock(report, FailureOf(report));
}

}  // namespace blastcell::firmware

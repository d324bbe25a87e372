#include "behaviour/page.h"

#include <map>

#include "base/text.h"
#include "behaviour/graphs.h"
#include "behaviour/view.h"
#include "report/terminal.h"

namespace blastcell::behaviour {
namespace {

using report::Code;
using report::Html;
using report::Muted;
using report::Row;
using report::Tag;

Html ProcessLink(const std::optional<int>& id) {
  return id ? report::Link(Cat("#p", *id), Cat('#', *id)) : Html();
}

Html SignatureDetails(const model::Signature& signature, const std::vector<std::string>& hosts) {
  Html evidence;
  for (const model::SignatureMatch& match : signature.evidence) {
    evidence += Tag("li", {Code(DefangWithin(match.text, hosts)), " ", ProcessLink(match.process)});
  }
  if (signature.matches > signature.evidence.size()) {
    evidence += Tag("li", Muted({signature.matches, " matches in all"}));
  }
  const Html about = Muted({signature.description, " Rule ", Code(signature.id),
                            signature.author.empty() ? "" : ", by " + signature.author, "."});
  return report::Details({SeverityBadge(signature.severity), " ", Tag("strong", signature.title),
                          " ", Muted(Cat(signature.tactic, ' ', Join(signature.attack, " ")))},
                         {Tag("p", about), Tag("ul", evidence)},
                         signature.severity != model::Severity::kLow);
}

Row RowOf(const model::Process& process) {
  return {Tag("span", {{"id", Cat('p', process.id)}}, Cat('#', process.id)),
          process.parent ? Html(*process.parent) : Html(),
          process.pid,
          process.uid,
          Code(process.exe),
          {Code(report::Shorten(CommandLine(process), 2000)), " ", Muted(ProcessRemarks(process))}};
}

Row RowOf(const model::FileChange& file) {
  const std::string sha256 = file.sha256.value_or("");
  const Html path = Code(DescribePath(file) + (file.target ? " -> " + *file.target : ""));
  const std::string text = file.diff.value_or(file.preview.value_or(""));
  const Html hash = Tag("code", {{"title", sha256}}, sha256.substr(0, 16));
  return {DescribeChange(file),
          text.empty() ? path : report::Details(path, report::Pre(text)),
          file.size && file.type == model::ChangedType::kFile ? FormatSize(*file.size) : "",
          file.stored ? report::Link(*file.stored, hash) : hash,
          ProcessLink(file.process),
          codec::WordFor(file.source)};
}

Row RowOf(const model::SocketUse& socket) {
  return {codec::WordFor(socket.action),
          codec::WordFor(socket.protocol),
          Code(socket.address),
          socket.port,
          socket.count,
          ProcessLink(socket.process)};
}

Row RowOf(const model::FileRead& read) { return {Code(read.path), ProcessLink(read.process)}; }

Row RowOf(const model::Refusal& refusal) { return {refusal.text, ProcessLink(refusal.process)}; }

template <typename T>
Html TableOfEntries(const std::vector<T>& list, const std::vector<std::string>& headings) {
  std::vector<Row> rows(list.size());  // Those past the limit are only counted.
  for (size_t i = 0; i < std::min(list.size(), report::kMaxRows); ++i) rows[i] = RowOf(list[i]);
  return report::Table(headings, rows);
}

// A column for each tactic that was seen, in the order of ATT&CK's own matrix.
Html AttackMatrix(const std::vector<model::Signature>& signatures) {
  std::vector<std::string> tactics = Split(
      "initial-access execution persistence privilege-escalation defense-evasion stealth "
      "defense-impairment credential-access discovery lateral-movement collection "
      "command-and-control exfiltration impact",
      ' ');
  std::map<std::string, Html> columns;
  for (const model::Signature& signature : signatures) {
    if (signature.attack.empty()) continue;
    columns[signature.tactic] +=
        Tag("p", {report::Badge(Join(signature.attack, " "), SeverityTone(signature.severity)), " ",
                  signature.title});
  }
  std::erase_if(tactics, [&](const std::string& tactic) { return !columns.contains(tactic); });
  if (tactics.empty()) return {};
  Row row;
  for (const std::string& tactic : tactics) row.push_back(columns[tactic]);
  return report::Table(tactics, {row});
}

Html ProcessesInFull(const model::Behaviour& behaviour) {
  if (behaviour.processes.empty()) return {};
  const Html table =
      TableOfEntries(behaviour.processes, {"id", "parent", "pid", "uid", "program", "arguments"});
  return {ProcessGraph(behaviour),
          report::Details(report::Count(behaviour.processes.size(), "process"), table)};
}

Html ReadsInFull(const model::Behaviour& behaviour) {
  if (!behaviour.reads || behaviour.reads->empty()) return {};
  return report::Details(report::Count(behaviour.reads->size(), "file"),
                         TableOfEntries(*behaviour.reads, {"path", "process"}));
}

}  // namespace

Html BehaviourSections(const model::Behaviour& behaviour, const std::vector<std::string>& hosts) {
  using report::Section;
  Html signatures;
  for (const model::Signature& signature : behaviour.signatures) {
    signatures += SignatureDetails(signature, hosts);
  }
  return {Section("Signatures", signatures),
          Section("ATT&CK", AttackMatrix(behaviour.signatures)),
          Section("Processes", ProcessesInFull(behaviour)),
          Section("Files", TableOfEntries(behaviour.files, {"change", "path", "size", "SHA-256",
                                                            "process", "source"})),
          Section("Read", ReadsInFull(behaviour)),
          Section("Refused", TableOfEntries(behaviour.refusals, {"what", "process"})),
          Section("Sockets", TableOfEntries(behaviour.sockets, {"action", "protocol", "address",
                                                                "port", "count", "process"}))};
}

}  // namespace blastcell::behaviour

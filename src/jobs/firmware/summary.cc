#include "jobs/firmware/summary.h"

#include <map>

#include "base/json.h"
#include "base/text.h"
#include "report/terminal.h"

namespace blastcell::firmware {
namespace {

using report::Block;
using report::Plain;

std::string Table(const Json& list, const std::vector<std::string>& keys, bool headed = false) {
  std::vector<std::vector<std::string>> rows;
  if (headed && !list.empty()) rows.push_back(keys);
  for (const Json& item : list) {
    rows.emplace_back();
    for (const std::string& key : keys) {
      rows.back().push_back(report::Shorten(Plain(Member(item, key)), 100));
    }
  }
  return report::Columns(rows);
}

std::string Headline(const Json& report) {
  const Json& root = Member(report, "rootfs");
  std::string line = Text(Member(report, "image"), "name") + ": ";
  if (root.is_null()) return Printable(line) + "not unpacked\n";
  line += Text(root, "filesystem") + ", ";
  if (Member(root, "arch").is_string()) {
    line += Cat(Text(root, "arch"), " ", Text(root, "endian"), "-endian, ");
  }
  line += Cat(report::Count(Integer(root, "regular_files"), "file"), ", ",
              report::Count(Integer(root, "symlinks"), "symlink"), ", ",
              report::Count(Member(report, "components").size(), "component"));
  return Printable(line) + "\n";
}

std::string Boot(const Json& report) {
  const Json& boot = Member(report, "boot");
  if (boot.is_null()) return "";
  std::vector<std::vector<std::string>> rows = {
      {"reached", Cat(Text(boot, "reached"), " after ", Plain(Member(boot, "seconds")), " s")}};
  for (const std::string& advice : Texts(boot, "advice")) rows.push_back({"advice", advice});
  for (const char* key : {"sandbox", "snapshot"}) {
    if (!Text(report, key).empty()) rows.push_back({key, Text(report, key)});
  }
  const Json& program = Member(report, "program");
  if (!program.is_null()) {
    const Json& code = Member(program, "exit_code");
    rows.push_back({"program", code.is_null() ? "still running" : "ended with " + Plain(code)});
  }
  return Block("Boot", report::Columns(rows)) +
         Block("Output", Printable(Text(program, "output"), true)) +
         Block("Interventions", Table(Member(boot, "interventions"), {"id", "detail"})) +
         Block("Services",
               Table(Member(report, "services"),
                     {"protocol", "port", "process", "lan", "wan", "http_status", "needs"}, true)) +
         Block("Crashes", Table(Member(boot, "crashes"), {"process", "signal"})) +
         report::NetworkBlock(Member(report, "network"));
}

std::string Cases(const Json& cases) {
  std::map<std::string, int> counts;
  Json notable = Json::array();
  for (const Json& one : cases) {
    ++counts[Text(one, "result")];
    if (Text(one, "result") != "passed") notable.push_back(one);
  }
  std::vector<std::string> parts;
  parts.reserve(counts.size());
  for (const auto& [result, count] : counts) parts.push_back(Cat(count, " ", result));
  if (parts.empty()) return "";
  return Block("Cases",
               Table(notable, {"result", "name", "reason"}) + Cat("  ", Join(parts, ", "), "\n"));
}

}  // namespace

std::string Summary(const Json& report) {
  if (Text(report, "action") == "diff") {
    std::string text =
        Cat("a  ", Headline(Member(report, "a")), "b  ", Headline(Member(report, "b")));
    for (const auto& [what, changes] : Member(report, "diff").items()) {
      const std::string table = what == "files" ? Table(changes, {"change", "name"})
                                                : Table(changes, {"change", "name", "a", "b"});
      text += Block(Cat(report::Count(changes.size(), "change"), " in ", what), table);
    }
    return text + report::ProblemsBlock(report);
  }
  return Headline(report) +
         Block("Layers", Table(Member(report, "layers"), {"format", "offset", "detail"})) +
         Block("Findings", Table(Member(report, "findings"), {"severity", "title", "path"})) +
         Boot(report) + Cases(Member(report, "cases")) + report::ProblemsBlock(report);
}

std::vector<std::string> KnownOutcomes() {
  return {"high", "medium", "low", "no_service", "unmet", "crashed", "hung", "panicked", "changed"};
}

std::vector<std::string> Outcomes(const Json& report) {
  std::vector<std::string> words;
  for (const Json& finding : Member(report, "findings")) words.push_back(Text(finding, "severity"));
  for (const Json& one : Member(report, "cases")) words.push_back(Text(one, "result"));
  if (Text(Member(report, "boot"), "reached", "service") != "service") {
    words.emplace_back("no_service");
  }
  if (report.contains("b")) {  // A diff is judged by its newer side too.
    for (std::string& word : Outcomes(report["b"])) words.push_back(std::move(word));
  }
  for (const Json& changes : Member(report, "diff")) {
    if (!changes.empty()) words.emplace_back("changed");
  }
  return words;
}

}  // namespace blastcell::firmware

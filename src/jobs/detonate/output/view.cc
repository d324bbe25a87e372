#include "jobs/detonate/output/view.h"

#include <algorithm>
#include <map>
#include <set>

#include "base/json.h"
#include "base/text.h"
#include "report/terminal.h"

namespace blastcell::detonate {
namespace {

using report::Tone;
constexpr size_t kMaxIndent = 20;

std::set<int64_t> ProcessesThatActed(const Json& report) {
  std::set<int64_t> ids;
  for (const char* list : {"files", "sockets", "refusals"}) {
    for (const Json& entry : Member(report, list)) ids.insert(Integer(entry, "process"));
  }
  for (const Json& signature : Member(report, "signatures")) {
    for (const Json& entry : Member(signature, "evidence")) ids.insert(Integer(entry, "process"));
  }
  return ids;
}

}  // namespace

std::vector<TreeLine> ProcessTree(const Json& report, size_t limit, size_t& left_out) {
  const std::set<int64_t> acted = ProcessesThatActed(report);
  std::map<int64_t, int64_t> shown_as;  // A process, or its nearest ancestor that is shown.
  std::map<int64_t, std::vector<const Json*>> children;
  for (const Json& process : Member(report, "processes")) {
    const int64_t id = Integer(process, "id");
    const int64_t parent = shown_as[Integer(process, "parent")];
    const bool idle = Flag(process, "forked") && !acted.contains(id) && parent != 0 &&
                      !process["end_ms"].is_null();
    shown_as[id] = idle ? parent : id;
    if (!idle) children[parent].push_back(&process);
  }
  struct Pending {
    TreeLine line;
    std::string trunk;
  };
  std::vector<Pending> stack;
  const auto push_children = [&](int64_t id, const std::string& trunk, size_t depth) {
    const std::vector<const Json*>& list = children[id];
    for (auto it = list.rbegin(); it != list.rend(); ++it) {
      const bool last = it == list.rbegin();
      const bool grows = depth > 0 && depth < kMaxIndent;
      stack.push_back({{*it, depth == 0 ? "" : trunk + (last ? "└─ " : "├─ "), depth},
                       grows ? trunk + (last ? "   " : "│  ") : trunk});
    }
  };
  push_children(0, "", 0);
  std::vector<TreeLine> lines;
  while (!stack.empty() && lines.size() < limit) {
    const Pending next = std::move(stack.back());
    stack.pop_back();
    lines.push_back(next.line);
    push_children(Integer(*next.line.process, "id"), next.trunk, next.line.depth + 1);
  }
  left_out = 0;
  for (const auto& [id, list] : children) left_out += list.size();
  left_out -= lines.size();
  return lines;
}

Tone VerdictTone(std::string_view verdict) {
  return verdict == "malicious" ? Tone::kBad : verdict == "no_findings" ? Tone::kGood : Tone::kWarn;
}

Tone SeverityTone(std::string_view severity) {
  return severity == "high" ? Tone::kBad : severity == "medium" ? Tone::kWarn : Tone::kNeutral;
}

std::string CommandLine(const Json& process) {
  std::vector<std::string> words = Texts(process, "argv");
  for (std::string& word : words) {
    if (word.empty() || word.find_first_of(" \t\n") != std::string::npos) word = ShellQuote(word);
  }
  return words.empty() ? Cat("process ", Integer(process, "pid")) : Join(words, " ");
}

std::string ProcessRemarks(const Json& process) {
  std::vector<std::string> remarks;
  if (Flag(process, "forked")) remarks.emplace_back("fork");
  if (Member(process, "parent").is_null() && Text(process, "origin") != "sample") {
    remarks.push_back("started by " + Text(process, "origin"));
  }
  if (Integer(process, "euid") == 0) remarks.emplace_back("root");
  if (process.contains("emulator")) remarks.emplace_back("emulated");
  if (Integer(process, "exit_code") != 0)
    remarks.push_back(Cat("exit ", Integer(process, "exit_code")));
  if (process.contains("signal")) remarks.push_back(Cat("signal ", Integer(process, "signal")));
  return Join(remarks, ", ");
}

std::string DescribeSample(const Json& sample) {
  const std::string kind =
      Cat(Text(sample, "language"), Text(sample, "arch"), ' ', Text(sample, "type"));
  return Cat(Trim(kind), ", ", FormatSize(Integer(sample, "size")));
}

std::string DescribeRun(const Json& report) {
  const Json& run = Member(report, "run");
  const std::string ending = Text(run, "ending");
  if (ending == "not_started") return "did not start";
  const std::string how = ending == "exited"      ? Cat("exited with ", Integer(run, "exit_code"))
                          : ending == "signaled"  ? Cat("ended by signal ", Integer(run, "signal"))
                          : ending == "timed_out" ? "still running"
                                                  : "guest lost";
  const int64_t skipped = Integer(Member(report, "trace"), "skipped_ms");
  return Cat(
      how, " after ", report::FormatDuration(Integer(run, "duration_ms")),
      skipped > 0 ? Cat("; ", report::FormatDuration(skipped), " of waiting were skipped") : "");
}

std::vector<std::pair<std::string, const Json*>> OtherRuns(const Json& report) {
  std::vector<std::pair<std::string, const Json*>> runs;
  if (report.contains("first_run")) runs.emplace_back("On the fast tier", &report["first_run"]);
  for (const Json& branch : Member(report, "branches")) {
    runs.emplace_back(Cat("In the branch ", Text(branch["branch"], "name"), ", forked after ",
                          report::FormatDuration(Integer(report, "forked_at_ms"))),
                      &branch);
  }
  return runs;
}

std::string DescribeChange(const Json& file) {
  if (Flag(file, "transient")) return "created, deleted";
  const std::vector<std::string> aspects = Texts(file, "aspects");
  const bool plain = aspects.empty() || aspects[0] == "content";
  return plain ? Text(file, "change") : Join(aspects, ", ") + " changed";
}

std::string DefangWithin(std::string text, const Json& report) {
  const auto replace = [&](const std::string& from, const std::string& to) {
    for (size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size()) {
      text.replace(at, from.size(), to);
    }
  };
  replace("http://", "hxxp://");
  replace("https://", "hxxps://");
  for (const Json& ioc : Member(report, "iocs")) {
    const std::string type = Text(ioc, "type");
    if (type == "domain" || type == "ipv4")
      replace(Text(ioc, "value"), report::Defang(Text(ioc, "value")));
  }
  return text;
}

}  // namespace blastcell::detonate

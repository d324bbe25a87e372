#include "behaviour/view.h"

#include <map>
#include <set>

#include "base/text.h"
#include "report/terminal.h"

namespace blastcell::behaviour {
namespace {

constexpr size_t kMaxTreeIndent = 20;

std::set<int> ProcessesThatActed(const model::Behaviour& behaviour) {
  std::set<int> ids;
  const auto add = [&](const auto& list) {
    for (const auto& entry : list) ids.insert(entry.process.value_or(0));
  };
  add(behaviour.files);
  add(behaviour.sockets);
  add(behaviour.refusals);
  for (const model::Signature& signature : behaviour.signatures) add(signature.evidence);
  return ids;
}

}  // namespace

std::vector<TreeLine> ProcessTree(const model::Behaviour& behaviour, size_t limit,
                                  size_t& left_out) {
  const std::set<int> acted = ProcessesThatActed(behaviour);
  std::map<int, int> shown_as;  // A process, or its nearest ancestor that is shown.
  std::map<int, std::vector<const model::Process*>> children;
  for (const model::Process& process : behaviour.processes) {
    const int parent = shown_as[process.parent.value_or(0)];
    const bool idle = process.forked && !process.alias && !acted.contains(process.id) &&
                      parent != 0 && process.end_ms;
    shown_as[process.id] = idle ? parent : process.id;
    if (!idle) children[parent].push_back(&process);
  }
  struct Pending {
    TreeLine line;
    std::string trunk;
  };
  std::vector<Pending> stack;
  const auto push_children = [&](int id, const std::string& trunk, size_t depth) {
    const std::vector<const model::Process*>& list = children[id];
    for (auto it = list.rbegin(); it != list.rend(); ++it) {
      const bool last = it == list.rbegin();
      const bool grows = depth > 0 && depth < kMaxTreeIndent;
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
    push_children(next.line.process->id, next.trunk, next.line.depth + 1);
  }
  left_out = 0;
  for (const auto& [id, list] : children) left_out += list.size();
  left_out -= lines.size();
  return lines;
}

report::Tone SeverityTone(model::Severity severity) {
  if (severity == model::Severity::kHigh) return report::Tone::kBad;
  return severity == model::Severity::kMedium ? report::Tone::kWarn : report::Tone::kNeutral;
}

report::Html SeverityBadge(model::Severity severity) {
  return report::Badge(codec::WordFor(severity), SeverityTone(severity));
}

std::string CommandLine(const model::Process& process) {
  std::vector<std::string> words = process.argv;
  if (process.alias && !words.empty()) words[0] = process.exe;
  for (std::string& word : words) {
    if (word.empty() || word.find_first_of(" \t\n") != std::string::npos) word = ShellQuote(word);
  }
  return words.empty() ? Cat("process ", process.pid) : Join(words, " ");
}

std::string ProcessRemarks(const model::Process& process) {
  std::vector<std::string> remarks;
  if (process.forked) remarks.emplace_back("fork");
  if (!process.parent && process.origin != model::ProcessOrigin::kSample) {
    remarks.push_back("started by " + codec::WordFor(process.origin));
  }
  if (process.alias) remarks.push_back("calls itself " + report::Shorten(*process.alias, 60));
  if (process.euid == 0) remarks.emplace_back("root");
  if (process.emulator) remarks.emplace_back("emulated");
  if (const int code = process.exit_code.value_or(0); code != 0)
    remarks.push_back(Cat("exit ", code));
  if (process.signal) remarks.push_back(Cat("signal ", *process.signal));
  return Join(remarks, ", ");
}

std::string DescribeChange(const model::FileChange& file) {
  if (file.transient) return "created, deleted";
  if (!file.aspects || file.aspects->empty() ||
      file.aspects->front() == model::ChangeAspect::kContent) {
    return codec::WordFor(file.change);
  }
  return report::Plain(codec::ViewOf(*file.aspects)) + " changed";
}

std::string DescribePath(const model::FileChange& file, size_t bytes) {
  return report::Shorten(file.path, bytes) + (file.type == model::ChangedType::kFolder ? "/" : "");
}

std::string DefangWithin(std::string_view text, const std::vector<std::string>& hosts) {
  std::string safe = ReplaceAll(ReplaceAll(text, "http://", "hxxp://"), "https://", "hxxps://");
  for (const std::string& host : hosts) {
    if (safe.find(host) != std::string::npos) safe = ReplaceAll(safe, host, report::Defang(host));
  }
  return safe;
}

}  // namespace blastcell::behaviour

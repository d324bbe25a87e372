#include "jobs/detonate/verdict.h"

#include <re2/re2.h>
#include <sys/wait.h>

#include <algorithm>
#include <cstring>
#include <set>

#include "base/json.h"
#include "base/text.h"
#include "jobs/detonate/options.h"
#include "report/envelope.h"
#include "report/terminal.h"

namespace blastcell::detonate {
namespace {

constexpr char kAsRoot[] = "rerun with --user root";
constexpr char kOwnTemplate[] = "rerun with --template, naming a template that has it";

std::string SignalName(int signal) {
  const char* name = sigabbrev_np(signal);
  return name == nullptr ? Cat("signal ", signal) : Cat("SIG", name);
}

// The first group of the first match.
std::optional<std::string> Find(const std::string& text, const char* pattern) {
  std::string found;
  if (!RE2::PartialMatch(text, RE2(pattern, RE2::Latin1), &found)) return std::nullopt;
  return found.substr(0, 200);
}

std::optional<Doubt> MissingPart(const Identity& identity, const Run& run) {
  if (run.ending == "not_started") {
    const std::string& needed =
        identity.interpreter.empty() ? identity.loader : identity.interpreter;
    if (run.reason == DescribeError(ENOENT) && !needed.empty()) {
      return Doubt{Cat("it could not start: the guest lacks its ",
                       identity.type == "script" ? "interpreter " : "loader ", needed),
                   kOwnTemplate};
    }
    return Doubt{"it could not start: " + run.reason, "check that the file is whole, and rerun"};
  }
  if (run.err.empty()) return std::nullopt;
  constexpr std::array<std::pair<const char*, const char*>, 6> kSigns = {
      {{"error while loading shared libraries: ([^:\n]+)", "library"},
       {"version `([^'\n]+)' not found", "library version"},
       {"symbol lookup error: .*undefined symbol: (\\S+)", "symbol"},
       {"qemu-\\w+: Could not open '([^'\n]+)'", "loader"},
       {"No module named '([^'\n]+)'", "Python module"},
       {"Can't locate (\\S+) in @INC", "Perl module"}}};
  for (const auto& [pattern, what] : kSigns) {
    if (const auto name = Find(run.err, pattern))
      return Doubt{Cat("the guest lacks the ", what, ' ', *name), kOwnTemplate};
  }
  if (run.exit_code == 127) {
    if (const auto name = Find(run.err, "([^:\n]+): (?:(?:command )?not found|No such file)")) {
      return Doubt{Cat("the guest lacks the program ", Trim(*name)), kOwnTemplate};
    }
  }
  if (run.exit_code.value_or(0) != 0) {
    if (const auto line = Find(run.err, "(?i)(syntax ?error.*)")) {
      return Doubt{"its interpreter could not read it: " + *line,
                   "check its language and version, and rerun"};
    }
  }
  return std::nullopt;
}

std::optional<Doubt> Crash(const Run& run, const Activity& activity) {
  constexpr char kAdvice[] = "rerun with the arguments that it expects, or with --user root";
  if (run.signal) return Doubt{"it was ended by " + SignalName(*run.signal), kAdvice};
  for (const Process& process : activity.processes) {
    const int signal = WTERMSIG(process.wait_status.value_or(0));
    if (signal == SIGSEGV || signal == SIGILL || signal == SIGBUS || signal == SIGFPE ||
        signal == SIGABRT) {
      return Doubt{Cat(process.exe, " crashed with ", SignalName(signal)), kAdvice};
    }
  }
  return std::nullopt;
}

// Ordinary programs are refused these all the time, and go on as well without them.
bool IsRoutine(const FileEvent& event) {
  return event.path.find("/__pycache__") != std::string::npos ||
         (event.op == FileEvent::Op::kRead &&
          (event.path.starts_with("/proc/") || event.path.starts_with("/sys/")));
}

std::optional<Doubt> Refusal(const Run& run, const Activity& activity) {
  for (const FileEvent& event : activity.files) {
    if (IsRefusal(event.error) && !IsRoutine(event)) return Doubt{"it " + Describe(event), kAsRoot};
  }
  const bool failed = run.exit_code.value_or(0) != 0;
  for (const CallEvent& event : activity.calls) {
    // A program that is refused one kind of socket often makes do with another.
    if (IsRefusal(event.error) && (failed || event.name != "socket")) {
      return Doubt{"it " + Describe(event), kAsRoot};
    }
  }
  if (run.out.empty() && run.err.empty()) return std::nullopt;
  constexpr char kAsksForRoot[] =
      "(?i)((?:must|need|needs|please|only|requires?) [a-z ]{0,24}(?:root|superuser|sudo)\\b|"
      "(?:root|superuser) (?:privileges? |access |permissions? )?(?:is |are )?(?:required|needed)|"
      "are you root|not root\\b|sudo: a (?:password|terminal) is required)";
  for (const std::string* text : {&run.err, &run.out}) {
    const auto words = Find(*text, kAsksForRoot);
    // In a long output, such as a manual, the words prove nothing.
    if (words && (failed || text->size() < 200))
      return Doubt{Cat("it asked for privileges: \"", *words, '"'), kAsRoot};
  }
  return std::nullopt;
}

}  // namespace

std::vector<Doubt> FindDoubts(const Identity& identity, const Run& run, const Activity& activity,
                              const WatchSettings& settings) {
  std::vector<Doubt> doubts;
  const auto add = [&](std::optional<Doubt> doubt) {
    if (doubt) doubts.push_back(std::move(*doubt));
  };
  add(MissingPart(identity, run));
  add(Crash(run, activity));
  if (settings.command.user != "root" && settings.command.user != "0") add(Refusal(run, activity));
  if (run.ending == "timed_out") {
    const int64_t longer =
        std::clamp<int64_t>(settings.timeout.count() / 200, 60, kMaxTimeoutSeconds);
    doubts.push_back(
        {run.finished_early
             ? "the run was finished on request while it was still running"
             : "it was still running after " + report::FormatDuration(settings.timeout.count()),
         Cat("rerun with --timeout ", longer)});
  }
  if (identity.type == "shared-object") {
    doubts.push_back({"it is a library, and only its constructors ran",
                      "rerun the program that loads it, with both in one archive"});
  }
  return doubts;
}

void Judge(Json& report, const std::vector<Doubt>& doubts) {
  std::vector<std::string> high;
  std::vector<std::string> medium;
  std::set<std::string> tactics;
  for (const Json& signature : Member(report, "signatures")) {
    const std::string severity = Text(signature, "severity");
    if (severity == "high") high.push_back(Text(signature, "id"));
    if (severity != "medium") continue;
    medium.push_back(Text(signature, "id"));
    if (!Text(signature, "tactic").empty()) tactics.insert(Text(signature, "tactic"));
  }
  std::vector<std::string> reasons;
  std::vector<std::string> suggestions;
  const bool complete = report::IsComplete(report);
  if (!high.empty()) {
    report["verdict"] = "malicious";
    reasons.push_back("high severity: " + Join(high, ", "));
  } else if (tactics.size() >= 2) {
    report["verdict"] = "malicious";
    reasons.push_back(Cat("medium severity in ", tactics.size(),
                          " tactics: ", Join({tactics.begin(), tactics.end()}, ", ")));
  } else if (!medium.empty()) {
    report["verdict"] = "suspicious";
    reasons.push_back("medium severity: " + Join(medium, ", "));
  } else if (complete && doubts.empty()) {
    report["verdict"] = "no_findings";
    reasons.emplace_back("it ended by itself, and nothing of medium or high severity matched");
  } else {
    report["verdict"] = "inconclusive";
  }
  for (const Doubt& doubt : doubts) {
    reasons.push_back(ValidUtf8(doubt.reason));
    if (std::ranges::count(suggestions, doubt.suggestion) == 0)
      suggestions.push_back(doubt.suggestion);
  }
  if (!complete) reasons.emplace_back("the record of the run is not complete");
  if (!complete && suggestions.empty()) suggestions.emplace_back("read the problems, and rerun");
  report["reasons"] = reasons;
  report["suggestions"] = suggestions;
}

}  // namespace blastcell::detonate

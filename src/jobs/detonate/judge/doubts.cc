#include "jobs/detonate/judge/doubts.h"

#include <re2/re2.h>
#include <sys/wait.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <set>

#include "base/text.h"
#include "behaviour/program.h"
#include "behaviour/rules/routine.h"
#include "jobs/detonate/options.h"
#include "jobs/detonate/runtimes.h"
#include "protocol/marks.h"
#include "report/terminal.h"

namespace blastcell::detonate {
namespace {

using behaviour::kNotFoundStatus;
constexpr char kOwnTemplate[] = "rerun with --template, naming a template that has it";

Doubt NeedsRoot(std::string reason) {
  return {std::move(reason), "rerun with --user root", /*starved=*/false, /*needs_root=*/true};
}

Doubt Lacks(std::string reason, std::string_view name) {
  return {.reason = std::move(reason), .suggestion = kOwnTemplate, .missing = std::string(name)};
}

std::string SignalName(int signal) {
  const char* name = sigabbrev_np(signal);
  return name == nullptr ? Cat("signal ", signal) : Cat("SIG", name);
}

// The first group of the first match.
std::optional<std::string> FirstMatch(const std::string& text, const char* pattern) {
  std::string found;
  if (!RE2::PartialMatch(text, RE2(pattern, RE2::Latin1), &found)) return std::nullopt;
  return found.substr(0, 200);
}

std::optional<Doubt> DoubtOfMissingPart(const Identity& identity, const behaviour::Outcome& run) {
  if (run.ending == model::RunEnding::kNotStarted) {
    const std::string& needed =
        identity.interpreter.empty() ? identity.loader : identity.interpreter;
    if (run.start_error == ENOENT && !needed.empty()) {
      return Lacks(Cat("it could not start: the guest lacks its ",
                       identity.type == SampleType::kScript ? "interpreter " : "loader ", needed),
                   needed);
    }
    return Doubt{"it could not start: " + behaviour::DescribeError(run.start_error),
                 "check that the file is whole, and rerun"};
  }
  if (run.err.empty()) return std::nullopt;
  constexpr std::array<std::pair<const char*, const char*>, 11> kSigns = {
      {{"error while loading shared libraries: ([^:\n]+)", "library"},
       {"(?:can't load library '|Error loading shared library )([^':\n]+)", "library"},
       {"(?:can't resolve symbol '|: symbol '|Error relocating \\S+ )([^':\n]+)", "symbol"},
       {"version `([^'\n]+)' not found", "library version"},
       {"symbol lookup error: .*undefined symbol: (\\S+)", "symbol"},
       {"qemu-\\w+: Could not open '([^'\n]+)'", "loader"},
       {"No module named '([^'\n]+)'", "Python module"},
       {"Can't locate (\\S+) in @INC", "Perl module"},
       {"Cannot find (?:module|package) '([^'\n]+)'", "Node module"},
       {"cannot load such file -- (\\S+)", "Ruby library"},
       {"(?:NoClassDefFoundError|ClassNotFoundException): (\\S+)", "Java class"}}};
  for (const auto& [pattern, what] : kSigns) {
    if (const auto name = FirstMatch(run.err, pattern))
      return Lacks(Cat("the guest lacks the ", what, ' ', *name), *name);
  }
  if (const auto name = FirstMatch(run.err, R"(package architecture \((\S+)\) does not match)"))
    return Lacks(Cat("it is for ", *name, ", and the guest is not"), kEmulator);
  if (const auto name = FirstMatch(run.err, "([^ :\n]+): (?:cannot [a-z ]+: )?Exec format error"))
    return Lacks(Cat("the guest cannot run ", *name), kEmulator);
  if (run.exit_code.value_or(0) != 0) {
    if (const auto line = FirstMatch(run.err, "(?i)(syntax ?error.*)")) {
      return Doubt{"its interpreter could not read it: " + *line,
                   "check its language and version, and rerun"};
    }
  }
  return std::nullopt;
}

// As when useradd tries nscd: an installed program, and nobody told it to start that one.
bool TriesOwnHelper(const behaviour::Process* caller, std::string_view name) {
  return caller != nullptr && caller->exe.starts_with("/usr/") &&
         behaviour::ScriptOf(*caller).empty() &&
         Join(caller->argv, " ").find(name) == std::string::npos;
}

// A search along PATH fails in several folders, and may yet succeed in the next.
std::optional<std::string> ProgramNeverFound(const behaviour::Activity& activity) {
  std::set<std::string_view> found;
  for (const behaviour::Process& process : activity.processes) {
    found.insert(behaviour::BaseName(process.invoked));
  }
  for (const behaviour::CallEvent& call : activity.calls) {
    const std::string_view name = behaviour::BaseName(call.text);
    if (call.name == "execve" && call.error == ENOENT && !found.contains(name) &&
        !TriesOwnHelper(activity.Find(call.process), name)) {
      return std::string(name.substr(0, 200));
    }
  }
  return std::nullopt;
}

// A script goes on after a command that it cannot find, so its last status says nothing. Asking
// first, as with `command -v`, is no reason for doubt: the script has a plan for both answers.
std::optional<Doubt> DoubtOfMissingProgram(const behaviour::Outcome& run,
                                           const behaviour::Activity& activity) {
  constexpr char kShellSays[] =
      "(?m): (?:line )?\\d+: (?:exec: )?([^:\n]+): (?:command )?not found$";
  std::optional<std::string> name = FirstMatch(run.err, kShellSays);
  if (!name && run.exit_code == kNotFoundStatus) {
    name = FirstMatch(run.err, "([^:\n]+): (?:(?:command )?not found|No such file)");
  }
  if (!name) name = ProgramNeverFound(activity);
  if (name) return Lacks(Cat("the guest lacks the program ", Trim(*name)), Trim(*name));
  for (const behaviour::Process& process : activity.processes) {
    const bool may_have_asked = process.forked && behaviour::BaseName(process.exe) != "bash";
    if (process.wait_status == W_EXITCODE(kNotFoundStatus, 0) && !may_have_asked) {
      return Lacks(Cat(process.exe, " ended with ", kNotFoundStatus,
                       ", which means that a program was not found"),
                   "a program");
    }
  }
  return std::nullopt;
}

// The fake internet has no repositories or registries, so the code that was to come did not run.
std::optional<Doubt> DoubtOfFailedFetch(const behaviour::Activity& activity) {
  static const RE2 kFetches(
      R"((^|[/ ])(git( \S+)* (clone|fetch|pull|submodule)|(pip3?|gem|npm)( \S+)* (install|download|i|ci|exec)|npx)( |$))",
      RE2::Latin1);
  if (std::ranges::none_of(activity.sockets, &behaviour::SocketEvent::LeavesGuest))
    return std::nullopt;
  for (const behaviour::Process& process : activity.processes) {
    const bool is_shell = behaviour::BaseName(process.exe).ends_with("sh");  // It only quotes one.
    if (process.forked || is_shell || process.wait_status.value_or(0) == 0) continue;
    const std::string command = Join(process.argv, " ");
    if (!RE2::PartialMatch(command, kFetches)) continue;
    return Doubt{"it could not fetch code from the fake internet: " + report::Shorten(command, 200),
                 "rerun with --allow for that host, or detonate that code on its own"};
  }
  return std::nullopt;
}

// The persona's Python looks for a file in this folder when a script's import fails.
constexpr std::string_view kMissedModules = "/var/cache/python/";

// A script that catches the error has done without the module if it still does something.
std::optional<Doubt> DoubtOfMissingModule(const behaviour::Outcome& run,
                                          const behaviour::Activity& activity) {
  const behaviour::FileEvent* missed = nullptr;
  for (const behaviour::FileEvent& event : activity.files) {
    if (event.path.starts_with(kMissedModules)) missed = &event;
    if (event.stored && event.op != behaviour::FileEvent::Op::kRead) missed = nullptr;
  }
  const auto came_later = [&](const behaviour::SocketEvent& event) {
    return event.time_ms >= missed->time_ms;
  };
  if (missed == nullptr || std::ranges::any_of(activity.sockets, came_later)) return std::nullopt;
  const std::string name = missed->path.substr(kMissedModules.size(), 200);
  const bool complains = run.exit_code != 0 || (run.out + run.err).find(name) != std::string::npos;
  if (!run.out.empty() && !complains) return std::nullopt;
  return Lacks("the guest lacks the Python module " + name, name);
}

// Whether the sample itself had ended, and only agents or a package's services were left to kill.
bool LeftOnlyHelpers(const behaviour::Outcome& run, const behaviour::Activity& activity) {
  static const RE2 kHelper("/usr/.*/(gpg-agent|dirmngr|keyboxd|scdaemon|ssh-agent|dbus-daemon)");
  const std::vector<behaviour::PackageRole> roles = behaviour::PackageRoles(activity);
  size_t helpers = 0;
  for (const behaviour::Process& process : activity.processes) {
    if (process.end_ms && process.wait_status != SIGKILL) continue;
    const bool serves = roles[process.id] != behaviour::PackageRole::kNone &&
                        !behaviour::IsInterpreter(process.exe);
    if (!serves && !RE2::FullMatch(process.exe, kHelper)) return false;
    ++helpers;
  }
  return run.exit_code && helpers > 0;
}

std::optional<Doubt> DoubtOfCrash(const behaviour::Outcome& run,
                                  const behaviour::Activity& activity, bool lacks_part) {
  constexpr char kAdvice[] = "rerun with the arguments that it expects, or with --user root";
  if (run.signal) return Doubt{"it was ended by " + SignalName(*run.signal), kAdvice};
  constexpr std::array<std::pair<const char*, const char*>, 5> kErrors = {
      {{R"(Traceback \(most recent call last\):\n(?:  .*\n)+(.+))", "Python"},
       {R"((?m)^(\S*Error\b.*)\n(?s:.*)^Node\.js v)", "Node"},
       {R"((?m)^\S+:\d+:in `.*?': (.+ \([\w:]+\))$)", "Ruby"},
       {R"(PHP (?:Fatal|Parse) error: +(.+))", "PHP"},
       {R"(Exception in thread "main" (.+))", "Java"}}};
  for (const auto& [pattern, language] : kErrors) {
    if (lacks_part || run.err.empty()) break;
    if (const auto error = FirstMatch(run.err, pattern))
      return Doubt{Cat(language, " stopped at ", *error), kAdvice};
  }
  for (const behaviour::Process& process : activity.processes) {
    const int signal = WTERMSIG(process.wait_status.value_or(0));
    if (signal == SIGSEGV || signal == SIGILL || signal == SIGBUS || signal == SIGFPE ||
        signal == SIGABRT) {
      return Doubt{Cat(process.exe, " crashed with ", SignalName(signal)), kAdvice};
    }
  }
  return std::nullopt;
}

// Ordinary programs are refused these all the time, and go on as well without them.
bool IsRoutine(const behaviour::FileEvent& event) {
  return event.path.find("/__pycache__") != std::string::npos ||
         event.path.starts_with("/var/cache/fontconfig") ||
         (event.op == behaviour::FileEvent::Op::kRead &&
          (event.path.starts_with("/proc/") || event.path.starts_with("/sys/")));
}

std::optional<Doubt> DoubtOfRefusal(const behaviour::Outcome& run,
                                    const behaviour::Activity& activity) {
  for (const behaviour::FileEvent& event : activity.files) {
    if (behaviour::IsRefusal(event.error) && !IsRoutine(event))
      return NeedsRoot("it " + Describe(event));
  }
  const bool failed = run.exit_code.value_or(0) != 0;
  for (const behaviour::CallEvent& event : activity.calls) {
    // A program that is refused one kind of socket often makes do with another.
    if (behaviour::IsRefusal(event.error) && (failed || event.name != "socket")) {
      return NeedsRoot("it " + Describe(event));
    }
  }
  if (run.out.empty() && run.err.empty()) return std::nullopt;
  constexpr char kAsksForRoot[] =
      "(?i)((?:must|need|needs|please|only|requires?) [a-z ]{0,24}(?:root|superuser|sudo)\\b|"
      "(?:root|superuser) (?:privileges? |access |permissions? )?(?:is |are )?(?:required|needed)|"
      "are you root|not root\\b|sudo: a (?:password|terminal) is required)";
  for (const std::string* text : {&run.err, &run.out}) {
    const auto words = FirstMatch(*text, kAsksForRoot);
    // In a long output, such as a manual, the words prove nothing.
    if (words && (failed || text->size() < 200))
      return NeedsRoot(Cat("it asked for privileges: \"", *words, '"'));
  }
  return std::nullopt;
}

}  // namespace

std::vector<Doubt> FindDoubts(const Identity& identity, const Conditions& conditions,
                              const behaviour::Outcome& run, const behaviour::Activity& activity) {
  std::vector<Doubt> doubts;
  const auto add = [&](std::optional<Doubt> doubt) {
    if (doubt) doubts.push_back(std::move(*doubt));
  };
  add(DoubtOfMissingPart(identity, run));
  if (doubts.empty()) add(DoubtOfMissingProgram(run, activity));
  // A package names what it needs, and tries many modules that it can do without.
  if (doubts.empty() && !conditions.is_phase) add(DoubtOfMissingModule(run, activity));
  if (doubts.empty()) add(DoubtOfFailedFetch(activity));
  add(DoubtOfCrash(run, activity, !doubts.empty()));
  if (conditions.user != "root" && conditions.user != "0") add(DoubtOfRefusal(run, activity));
  if (run.ending == model::RunEnding::kTimedOut && !LeftOnlyHelpers(run, activity)) {
    const int64_t longer = std::clamp<int64_t>(conditions.window_ms / 200, 60, kMaxTimeoutSeconds);
    doubts.push_back(
        run.finished_early
            ? Doubt{"the run was finished on request while it was still running",
                    "rerun, and let it run to its end"}
            : Doubt{"it was still running after " + report::FormatDuration(conditions.window_ms),
                    Cat("rerun with --timeout ", longer)});
  }
  const bool must_succeed = (conditions.is_phase && identity.type != SampleType::kScript) ||
                            identity.type == SampleType::kKernelModule ||
                            IsSystemPackage(identity.type);
  if (doubts.empty() && must_succeed && run.exit_code.value_or(0) != 0) {
    // dpkg ends with the package's name, and gives the cause before that.
    const std::string cause = FirstMatch(run.err, "dpkg: error processing .*\n +(.+)")
                                  .value_or(Split(Trim(run.err), '\n').back());
    const std::string last = report::Shorten(cause, 200);
    doubts.push_back({Cat("it failed with status ", *run.exit_code, last.empty() ? "" : ": ", last),
                      "read its error output"});
  }
  if (NeedsUclibc(identity) && doubts.empty()) {
    doubts.push_back({"it ran with the lab's uClibc, which may be set up otherwise than its own",
                      "rerun with --template, naming a template that has its libraries"});
  }
  if (identity.type == SampleType::kSharedObject) {
    doubts.push_back({"it is a library, and only its constructors ran",
                      "rerun the program that loads it, with both in one archive"});
  }
  return doubts;
}

std::optional<Doubt> DoubtOfTriggered(const behaviour::Outcome& run,
                                      const behaviour::Activity& activity) {
  if (auto doubt = DoubtOfMissingPart({}, run)) return doubt;
  if (auto doubt = DoubtOfMissingProgram(run, activity)) return doubt;
  if (activity.failed_starts > 0) return Lacks("a unit could not start", "a program");
  if (auto doubt = DoubtOfCrash(run, activity, false)) return doubt;
  // What a service says goes to the journal.
  bool is_first = true;  // That is the lab's script.
  for (const behaviour::Process& process : activity.processes) {
    if (process.origin != model::ProcessOrigin::kTrigger || process.parent != 0 ||
        std::exchange(is_first, false)) {
      continue;
    }
    const int status = process.wait_status.value_or(0);
    if (WIFEXITED(status) && WEXITSTATUS(status) != 0) {
      return Doubt{Cat("the service ", report::Shorten(process.invoked, 200), " ended with status ",
                       WEXITSTATUS(status)),
                   kOwnTemplate};
    }
  }
  return std::nullopt;
}

bool LeavesPackageUntried(const Doubt& triggered, const Identity& identity,
                          const behaviour::Outcome& installation) {
  return IsSystemPackage(identity.type) &&
         (!triggered.missing.empty() || identity.type == SampleType::kRpm ||
          FirstMatch(installation.err, "(depends on )"));
}

std::optional<Doubt> DoubtOfUnknownProtocol(const model::Traffic& traffic) {
  for (const model::Connection& entry : traffic.connections) {
    if (!entry.reply_preview.starts_with(protocol::kMarkedCodeStart)) continue;
    return Doubt{Cat("it waited for an answer from ", HostOf(entry), " on port ", entry.port,
                     ", in a protocol that the lab does not know"),
                 "rerun with --net-profile, giving that answer"};
  }
  return std::nullopt;
}

}  // namespace blastcell::detonate

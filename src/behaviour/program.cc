#include "behaviour/program.h"

#include <algorithm>

namespace blastcell::behaviour {
namespace {

constexpr size_t kShortNameBytes = 15;

// The persona's systemctl is a script only because the lab stands in for systemd.
bool IsInterpreted(const Process& process) {
  const bool stand_in =
      process.invoked == "/usr/bin/systemctl" || process.invoked == "/bin/systemctl";
  return process.script && !process.argv.empty() && !stand_in;
}

bool IsInterpreter(std::string_view exe) {
  const std::string_view name = BaseName(exe);
  return name == "bash" || name == "dash" || name == "busybox" || name.starts_with("perl") ||
         name.starts_with("python") || name.starts_with("ld-linux");
}

}  // namespace

const std::string& StartedAs(const Process& process) {
  return IsInterpreted(process) ? process.argv[0] : process.invoked;
}

std::span<const std::string> ArgumentsOf(const Process& process) {
  const bool stand_in = process.script && !process.argv.empty() && !IsInterpreted(process);
  return std::span(process.argv).subspan(stand_in ? 1 : 0);
}

bool IsTrueName(const Process& process, std::string_view name) {
  if (process.script && !process.argv.empty() && name == process.argv[0]) return true;
  if (name.starts_with('-')) name.remove_prefix(1);                        // A login shell.
  const std::string_view word = name.substr(0, name.find_first_of(": "));  // As in "sshd: user".
  const std::string as_path = AbsolutePath(process.cwd, std::string(name));
  const auto names = [&](const std::string* path) {
    const std::string_view own = BaseName(*path);
    return *path == as_path || own == name || own == word || own.substr(0, kShortNameBytes) == name;
  };
  return std::ranges::any_of(std::array{&process.exe, &process.invoked, &StartedAs(process)},
                             names);
}

std::string ScriptOf(const Process& process) {
  if (process.script) return process.invoked;
  if (!IsInterpreter(process.exe)) return "";
  const bool is_shell = BaseName(process.exe).ends_with("sh");
  for (size_t i = 1; i < process.argv.size(); ++i) {
    const std::string& word = process.argv[i];
    if (word == "-" || (word == "-s" && is_shell)) break;
    if (word.starts_with("--v") || word == "-V") return "";
    if (!word.starts_with('-')) return AbsolutePath(process.cwd, word);
    if (!word.starts_with("--") && word.find_first_of(is_shell ? "c" : "cemE") != std::string::npos)
      return "";
  }
  return "-";
}

}  // namespace blastcell::behaviour

#include "behaviour/program.h"

#include <re2/re2.h>

#include <algorithm>
#include <set>

#include "base/cat.h"

namespace blastcell::behaviour {
namespace {

bool BeginsWithInterpreter(const Process& process) {
  return process.script && !process.argv.empty();
}

}  // namespace

bool IsInterpreter(std::string_view exe) {
  const std::string_view name = BaseName(exe);
  return name == "bash" || name == "dash" || name == "busybox" || name.starts_with("perl") ||
         name.starts_with("python") || name == "node" || name.starts_with("ruby") ||
         name.starts_with("php") || name.starts_with("ld-linux");
}

const std::string& StartedAs(const Process& process) {
  return BeginsWithInterpreter(process) ? process.argv[0] : process.invoked;
}

std::string_view ShortName(std::string_view path) { return BaseName(path).substr(0, 15); }

bool IsTrueName(const Process& process, std::string_view name) {
  if (BeginsWithInterpreter(process) && name == process.argv[0]) return true;
  if (name.starts_with('-')) name.remove_prefix(1);                        // A login shell.
  const std::string_view word = name.substr(0, name.find_first_of(": "));  // As in "sshd: user".
  const std::string as_path = AbsolutePath(process.cwd, std::string(name));
  const auto names = [&](const std::string* path) {
    const std::string_view own = BaseName(*path);
    return *path == as_path || own == name || own == word || ShortName(*path) == name;
  };
  return std::ranges::any_of(std::array{&process.exe, &process.invoked, &StartedAs(process)},
                             names);
}

bool StartedUnderFalseName(const Process& process) {
  return !process.argv.empty() && !IsTrueName(process, process.argv[0]);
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

bool IsOwnStore(const Process& process, std::string_view path) {
  static const RE2 kUse(
      R"(/usr/bin/(ssh(-add|-keygen|-agent)?|scp|sftp) .*/\.ssh/.*|)"
      R"(\S*/(curl|wget|git[a-z-]*) .*/\.netrc|)"
      R"(/usr/\S*/git[a-z-]* .*/\.git-credentials|)"
      R"(/usr/lib/postgresql/\S* .*/\.pgpass|)"
      R"(\S*/(ps|pgrep|pkill|pidwait|top|w) /proc/.*/environ|)"
      R"(/usr/bin/perl /etc/shadow|)"  // Its getpwnam asks for the hash as well.
      R"(/usr/bin/bash .*/\.bash_history|)"
      R"(/usr/s?bin/(su|sudo|runuser|login|sshd|unix_chkpwd|g?passwd|ch(age|fn|sh|passwd)|)"
      R"((user|group)(add|mod|del)|cron(tab)?|atd?) /etc/g?shadow)",
      RE2::Latin1);
  if (path.ends_with("/.npmrc")) {
    static const RE2 kNpm(R"(/usr/(bin/np[mx]|share/nodejs/npm/bin/np[mx]-cli\.js))");
    return process.exe == "/usr/bin/node" && RE2::FullMatch(ScriptOf(process), kNpm);
  }
  return RE2::FullMatch(Cat(process.exe, ' ', path), kUse);
}

bool LoadsOnlyStockModules(const Activity& activity) {
  constexpr std::string_view kLoader = "/usr/bin/kmod";
  std::set<int> loaders;
  for (const CallEvent& call : activity.calls) {
    if (!call.name.ends_with("init_module")) continue;
    const Process* loader = activity.Find(call.process);
    if (loader == nullptr || loader->exe != kLoader || BaseName(loader->invoked) != "modprobe") {
      return false;
    }
    loaders.insert(call.process);
  }
  // Neither modprobe nor the modules may be the sample's own.
  return loaders.empty() || std::ranges::none_of(activity.files, [&](const FileEvent& event) {
           const bool is_stock = event.path.starts_with("/usr/lib/modules/");
           if (event.op != FileEvent::Op::kRead) return is_stock || event.path == kLoader;
           return loaders.contains(event.process) && !is_stock &&
                  event.path.find(".ko") != std::string::npos;
         });
}

}  // namespace blastcell::behaviour

#include "jobs/detonate/trigger.h"

#include <re2/re2.h>

#include <set>

#include "base/install.h"
#include "base/text.h"
#include "behaviour/rules/routine.h"
#include "engine/sandbox/guest.h"
#include "engine/templates/shell.h"
#include "report/terminal.h"

namespace blastcell::detonate {
namespace {

constexpr char kTriggerScript[] = "/run/startup/trigger";
constexpr size_t kMaxHooks = 200;
constexpr size_t kMaxPrograms = 100;
constexpr Millis kTimeToPrepare = 2min;
constexpr Millis kTriggerTime = 15s;
constexpr Millis kTimeForAProgram = 1s;

// The lab's script is of no interest if it found nothing to start.
void Forget(behaviour::Activity& activity, int process) {
  const auto is_its = [&](const auto& event) { return event.process == process; };
  std::erase_if(activity.files, is_its);
  std::erase_if(activity.sockets, is_its);
  std::erase_if(activity.calls, is_its);
  std::erase_if(activity.contents, is_its);
  activity.processes.pop_back();
}

// What a package's installation has made, by the installer itself or by a script.
std::vector<std::string> InstalledPaths(const behaviour::Activity& activity, const RE2& pattern) {
  using enum behaviour::FileEvent::Op;
  const auto installs = [&](const behaviour::FileEvent& event) {
    return event.stored && event.op != kRead && event.process != 0 &&
           behaviour::IsInstaller(activity.Find(event.process)->exe);
  };
  if (std::ranges::none_of(activity.files, installs)) return {};
  std::set<std::string> paths;
  for (const behaviour::FileEvent& event : activity.files) {
    if (event.error != 0 || event.op == kRead) continue;
    // Installers write a file under another name first.
    if (event.op == kRename) paths.erase(event.other);
    if (event.op == kDelete) {
      paths.erase(event.path);
    } else if (RE2::FullMatch(event.path, pattern)) {
      paths.insert(event.path);
    }
  }
  return {paths.begin(), paths.end()};
}

}  // namespace

std::vector<std::string> InstalledPrograms(const behaviour::Activity& activity) {
  static const RE2 kPlace(R"(((/usr(/local)?)?/(s?bin|games)|/opt/(.*/)?bin|/opt/[^/]+)/[^/]+|)"
                          R"(/usr/(local/)?share/applications/.+\.desktop|)"
                          R"(/usr/.*/(dist|site)-packages/\w+(/__init__)?\.py)",
                          RE2::Latin1);
  return InstalledPaths(activity, kPlace);
}

std::vector<std::string> LaterScripts(const behaviour::Activity& activity) {
  static const RE2 kPlace(
      R"(/var/lib/(dpkg/info/[^/]+\.(prerm|postrm|triggers)|rpm/rpmdb\.sqlite))", RE2::Latin1);
  return InstalledPaths(activity, kPlace);
}

Expected<behaviour::Run> WatchTriggers(sandbox::Sandbox& guest, Triggers triggers,
                                       behaviour::WatchSettings settings,
                                       behaviour::Activity& activity) {
  // Only now, so that the sample cannot have changed it.
  TRY(templates::CopyIn(guest, Libexec("drivers/trigger.py"), kTriggerScript));
  const size_t count = triggers.hooks.size() + triggers.programs.size();
  triggers.hooks.resize(std::min(triggers.hooks.size(), kMaxHooks));
  triggers.programs.resize(std::min(triggers.programs.size(), kMaxPrograms));
  const size_t kept = triggers.hooks.size() + triggers.programs.size();
  std::vector<std::string> argv = {"/usr/bin/python3", "-IS", kTriggerScript, "prepare"};
  argv.insert(argv.end(), triggers.hooks.begin(), triggers.hooks.end());
  argv.emplace_back("--");
  argv.insert(argv.end(), triggers.programs.begin(), triggers.programs.end());
  const auto is_unit = [](const std::string& path) {
    return path.find("/systemd/") != std::string::npos || path.starts_with("/etc/rc");
  };
  if (std::ranges::any_of(triggers.hooks, is_unit)) {
    const sandbox::Result ready =
        TRY(sandbox::RunCommand(guest, {.argv = argv, .timeout_ms = kTimeToPrepare.count()}));
    if (sandbox::ExitStatus(ready.ending) != 0) {
      return Fail(Fault::kLab, "systemd did not load the units: ", templates::LastWords(ready.err));
    }
  }
  *std::ranges::find(argv, "prepare") = "run";
  settings =
      settings.Then({.argv = argv, .env = settings.command.env}, model::ProcessOrigin::kTrigger);
  settings.timeout = kTriggerTime + kTimeForAProgram * std::ssize(triggers.programs);
  settings.follow = behaviour::WatchSettings::Follow::kNever;
  settings.mac = settings.volume = "";
  const size_t first = activity.processes.size();
  behaviour::Run run = TRY(behaviour::Watch(guest, settings, activity));
  if (count > kept) {
    run.problems.push_back(Cat("only ", kept, " of ", count, " files were triggered"));
  }
  if (run.guest_alive && run.exit_code != 0 && !run.finished_early) {
    run.problems.emplace_back("the lab's script did not get to its end");
  }
  if (run.ending == model::RunEnding::kTimedOut && !run.finished_early) {
    run.notes.push_back("it was still running after " +
                        report::FormatDuration(settings.timeout.count()));
  }
  if (activity.processes.size() == first + 1) Forget(activity, activity.processes.back().id);
  return run;
}

}  // namespace blastcell::detonate

#include "jobs/detonate/trigger.h"

#include <sys/wait.h>

#include "base/install.h"
#include "base/text.h"
#include "engine/templates/shell.h"
#include "report/terminal.h"

namespace blastcell::detonate {
namespace {

constexpr char kTriggerScript[] = "/run/startup/trigger";
constexpr size_t kMaxHooks = 200;
constexpr Millis kTriggerTime = 15s;

// The lab's script is of no interest if it found nothing to start.
void Forget(behaviour::Activity& activity, int process) {
  const auto is_its = [&](const auto& event) { return event.process == process; };
  std::erase_if(activity.files, is_its);
  std::erase_if(activity.sockets, is_its);
  std::erase_if(activity.calls, is_its);
  std::erase_if(activity.contents, is_its);
  activity.processes.pop_back();
}

}  // namespace

Expected<behaviour::Run> WatchTriggers(sandbox::Sandbox& guest, std::vector<std::string> hooks,
                                       behaviour::WatchSettings settings,
                                       behaviour::Activity& activity) {
  // Only now, so that the sample cannot have changed it.
  TRY(templates::CopyIn(guest, Libexec("drivers/trigger.py"), kTriggerScript));
  const size_t count = hooks.size();
  hooks.resize(std::min(count, kMaxHooks));
  hooks.insert(hooks.begin(), {"/usr/bin/python3", "-IS", kTriggerScript});
  settings =
      settings.Then({.argv = hooks, .env = settings.command.env}, model::ProcessOrigin::kTrigger);
  settings.timeout = kTriggerTime;
  settings.follow = behaviour::WatchSettings::Follow::kNever;
  settings.mac = settings.volume = "";
  const size_t first = activity.processes.size();
  behaviour::Run run = TRY(behaviour::Watch(guest, settings, activity));
  if (count > kMaxHooks) {
    run.problems.push_back(Cat("only ", kMaxHooks, " of ", count, " files were triggered"));
  }
  if (run.guest_alive && run.exit_code != 0 && !run.finished_early) {
    run.problems.emplace_back("the lab's script did not get to its end");
  }
  if (run.ending == model::RunEnding::kTimedOut && !run.finished_early) {
    run.notes.push_back("it was still running after " +
                        report::FormatDuration(kTriggerTime.count()));
  }
  for (const behaviour::Process& process : std::span(activity.processes).subspan(first)) {
    if (process.forked || process.wait_status != W_EXITCODE(behaviour::kNotFoundStatus, 0))
      continue;
    const bool is_text = process.argv.size() == 3 && process.argv[1] == "-c";
    const std::string command = is_text ? Split(Trim(process.argv[2]), '\n').back() : process.exe;
    run.notes.push_back(report::Shorten(command, 100) + " lacked a program or a library");
    break;
  }
  if (activity.processes.size() == first + 1) Forget(activity, activity.processes.back().id);
  return run;
}

}  // namespace blastcell::detonate

#include "jobs/detonate/reboot.h"

#include "engine/sandbox/guest.h"

namespace blastcell::detonate {
namespace {

constexpr char kScript[] = "/usr/lib/startup/run";

}  // namespace

Expected<Run> WatchBoot(sandbox::Sandbox& guest, WatchSettings settings, Activity& activity) {
  if (!sandbox::StatFile(guest, kScript)) {
    return Fail(Fault::kLab, "the guest has no ", kScript,
                "; a template needs to extend `persona`");
  }
  // Services start before the trace, or it would wait for them to exit.
  const sandbox::Result started =
      TRY(sandbox::RunCommand(guest, {.argv = {kScript, "services"}, .timeout_ms = 120'000}));
  if (sandbox::ExitStatus(started.ending) != 0)
    return Fail(Fault::kLab, "its services do not start");
  settings.command = {.argv = {kScript, "rest"}, .wait_for_descendants = true};
  settings.origin = "boot";
  settings.follow = WatchSettings::Follow::kAlways;
  settings.on_last_moment = nullptr;
  settings.fork_at.clear();
  settings.on_fork = nullptr;
  return Watch(guest, settings, activity);
}

}  // namespace blastcell::detonate

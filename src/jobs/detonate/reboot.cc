#include "jobs/detonate/reboot.h"

#include "engine/sandbox/guest.h"

namespace blastcell::detonate {
namespace {

constexpr char kStartupScript[] = "/usr/lib/startup/run";

}  // namespace

Expected<behaviour::Run> WatchBoot(sandbox::Sandbox& guest, behaviour::WatchSettings settings,
                                   behaviour::Activity& activity) {
  if (!sandbox::StatFile(guest, kStartupScript)) {
    return Fail(Fault::kLab, "the guest has no ", kStartupScript,
                "; a template needs to extend `persona`");
  }
  // Services start before the trace, or it would wait for them to exit.
  const sandbox::Result started = TRY(
      sandbox::RunCommand(guest, {.argv = {kStartupScript, "services"}, .timeout_ms = 120'000}));
  if (sandbox::ExitStatus(started.ending) != 0)
    return Fail(Fault::kLab, "its services do not start");
  settings = settings.Then({.argv = {kStartupScript, "rest"}}, model::ProcessOrigin::kBoot);
  settings.follow = behaviour::WatchSettings::Follow::kAlways;
  return behaviour::Watch(guest, settings, activity);
}

}  // namespace blastcell::detonate

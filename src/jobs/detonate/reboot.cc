#include "jobs/detonate/reboot.h"

#include "engine/sandbox/guest.h"

namespace blastcell::detonate {
namespace {

constexpr char kInit[] = "/usr/lib/startup/init";
constexpr Millis kTimeToBoot = 1min;
// The persona's systemd stops before its first unit. The reload runs the generators again.
constexpr char kStartUnits[] = R"(systemctl daemon-reload; systemctl start default.target
HOME=/home/user USER=user setpriv --reuid user --regid user --init-groups bash -lic : 2>/dev/null &
exec bash -lic : 2>/dev/null)";

}  // namespace

Expected<behaviour::Run> WatchBoot(sandbox::Sandbox& guest, behaviour::WatchSettings settings,
                                   behaviour::Activity& activity) {
  if (!sandbox::StatFile(guest, kInit)) {
    return Fail(Fault::kLab, "the guest has no ", kInit,
                "; build its template from today's `persona`");
  }
  // The agent makes room for systemd only between two commands.
  for (const char* script :
       {"kill -USR1 1", "until systemctl start early.target; do sleep 1; done"}) {
    const sandbox::Result ran = TRY(sandbox::RunCommand(guest, sandbox::Shell(script, 5min)));
    if (sandbox::ExitStatus(ran.ending) != 0) return Fail(Fault::kLab, "systemd does not start");
  }
  settings = settings.Then({.argv = {"sh", "-c", kStartUnits}}, model::ProcessOrigin::kBoot);
  settings.timeout += kTimeToBoot;
  settings.follow = behaviour::WatchSettings::Follow::kAlways;
  return behaviour::Watch(guest, settings, activity);
}

}  // namespace blastcell::detonate

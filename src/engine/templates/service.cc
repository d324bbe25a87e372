#include "engine/templates/service.h"

#include <thread>

#include "base/text.h"

namespace blastcell::templates {
namespace {

// A mistake that quotes the service's log, if `start` has ended in failure.
Status CheckAlive(sandbox::Sandbox& guest, const Service& service) {
  const auto status = sandbox::GetSmallFile(guest, service.StatusFile(), 64);
  if (!status || Trim(*status).empty() || Trim(*status) == "0") return {};
  const auto log = sandbox::RunCommand(guest, sandbox::Shell("tail -n 20 " + service.Log(), 1min));
  return Mistake(service.start.where, "ended with status ", Printable(Trim(*status)), ": ",
                 log ? LastWords(log->out) : "");
}

Status AwaitReady(sandbox::Sandbox& guest, const Service& service, const Watcher& watcher,
                  const std::vector<std::string>& env) {
  const Deadline deadline = After(service.patience);
  const Watcher quiet{NoProgress, watcher.cancelled};
  while (true) {
    const auto left = std::chrono::duration_cast<Millis>(deadline - Now());
    const auto ready = RunLine(guest, service.ready, std::max<Millis>(left, 5s), quiet, env);
    if (ready) return {};
    if (ready.error().fault != Fault::kBadInput) return Failure(ready.error());
    TRY(CheckAlive(guest, service));
    if (Now() > deadline) {
      return Fail(Fault::kBadInput, ready.error().message, " (not ready within ",
                  service.patience / 1s, " s)");
    }
    std::this_thread::sleep_for(250ms);
  }
}

}  // namespace

Status StartService(sandbox::Sandbox& guest, const Service& service, const Watcher& watcher,
                    const std::vector<std::string>& env) {
  if (service.start) {
    const std::string script =
        Cat("set +e; mkdir -p /var/log ", service.Cgroup(), "; rm -f ", service.StatusFile(),
            "; echo $$ >", service.Cgroup(), "/cgroup.procs; (\"${BASH:-sh}\" -c ",
            ShellQuote(service.start.text), "; echo $? >", service.StatusFile(), ") >>",
            service.Log(), " 2>&1 &");
    TRY(RunLine(guest, {script, service.start.where}, 5min, watcher, env));
  }
  if (service.ready) {
    TRY(AwaitReady(guest, service, watcher, env));
  } else {
    std::this_thread::sleep_for(1s);  // Long enough to notice a mistyped command.
  }
  return CheckAlive(guest, service);
}

Status StopService(sandbox::Sandbox& guest, const Service& service) {
  // A container's runtime moves it to a cgroup of its own.
  constexpr char kKill[] = R"(
    while read -r pid <$own/cgroup.procs; do kill -9 $(cat $own/cgroup.procs) || :; done
    for group in /sys/fs/cgroup/*/; do
      case $group in *.slice/ | */init.scope/ | */service-*) ;; *) echo 1 >"$group/cgroup.kill" || : ;; esac
    done)";
  const std::string script = Cat("own=", service.Cgroup(), kKill, "; rm -f ", service.StatusFile());
  TRY(RunLine(guest, {script, "stopping the service"}, 1min, {}));
  return {};
}

}  // namespace blastcell::templates

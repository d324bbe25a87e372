#include "jobs/triage/witness.h"

#include <thread>

#include "base/text.h"
#include "behaviour/watch.h"
#include "jobs/triage/attempt.h"
#include "model/kernel_log.h"

namespace blastcell::triage {
namespace {

constexpr size_t kMaxProcessesAsked = 100;
constexpr int kTracerSlowness = 2;

std::set<uint32_t> BusyProcesses(sandbox::Sandbox& guest, const behaviour::Activity& activity) {
  std::string script = "grep -l '^State:.[RD]' /dev/null";
  size_t asked = 0;
  for (const behaviour::Process& process : activity.processes) {
    if (!process.end_ms && ++asked <= kMaxProcessesAsked)
      script += Cat(" /proc/", process.pid, "/task/*/status");
  }
  std::set<uint32_t> busy;
  const auto said = sandbox::RunCommand(guest, sandbox::Shell(script, 20s), 64 << 10);
  for (const std::string& line : Split(said ? said->out : "", '\n')) {
    const std::vector<std::string> parts = Split(line, '/');
    if (parts.size() > 2) busy.insert(static_cast<uint32_t>(ParseInteger(parts[2]).value_or(0)));
  }
  return busy;
}

}  // namespace

Expected<Reach> FindReach(const PreparedVersion& prepared) {
  const Oracle& oracle = prepared.version.oracle;
  Attempt attempt = TRY(Attempt::Begin(prepared, "reach"));
  sandbox::Sandbox& runner = attempt.runner();
  Witness seen{.has_peer = attempt.peer() != nullptr};
  // The tracer needs a recent kernel, and a kernel is reached in any case.
  if (prepared.version.target.kernel && !prepared.parts.own_service && !seen.has_peer) {
    TRY(attempt.RunPoc());
    seen.poc = *attempt.evidence().poc;
    return JudgeReach({.everywhere = true}, oracle, seen);
  }
  const Millis timeout = prepared.sweep.spec.timeout * (oracle.hang ? 1 : kTracerSlowness);
  behaviour::WatchSettings settings{
      .command = attempt.PocCommand(),
      .timeout = timeout,
      .with_services = true,
      .linger = prepared.HasService() ? prepared.sweep.spec.settle.value_or(1s) : 0s,
      .request = prepared.sweep.job.request};
  settings.command.timeout_ms = 0;
  if (oracle.hang) settings.on_timeout = [&] { seen.busy = BusyProcesses(runner, seen.activity); };
  const behaviour::Run run = TRY(behaviour::Watch(runner, settings, seen.activity));
  if (!run.guest_alive) {
    std::this_thread::sleep_for(500ms);  // The console's last bytes come by another way.
    uint64_t from = 0;
    const std::string console = runner.Console(from);
    TRY(CheckEmulator(console, attempt.evidence().emulated_smp));
    seen.kernel_died = model::FindKernelFault(console).has_value();
    // The attempts will say what became of the guest, if the PoC is the cause.
    if (!seen.kernel_died && seen.activity.processes.empty())
      return Fail(Fault::kLab, Join(run.problems, "; "));
  }
  if (const auto link = runner.Network()) seen.traffic = link->Report();
  seen.poc = {{.status = run.exit_code.value_or(-1),
               .timed_out = run.ending == model::RunEnding::kTimedOut},
              run.out + run.err,
              run.err};
  if (run.guest_alive) seen.poc.http_status = TRY(attempt.FindHttpStatus(seen.poc.output));
  const Reach reach = JudgeReach(prepared.parts, oracle, seen);
  if (const std::string lag = attempt.FindLag(); !reach.reached && !lag.empty()) {
    return Fail(Fault::kBusy, model::FellBehind(lag));
  }
  return reach;
}

}  // namespace blastcell::triage

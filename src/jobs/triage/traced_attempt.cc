#include "jobs/triage/traced_attempt.h"

#include "behaviour/trace_command.h"
#include "jobs/triage/attempt.h"

namespace blastcell::triage {
namespace {

Expected<model::TracedCommand> TracePoc(const PreparedVersion& prepared) {
  const Attempt attempt = TRY(Attempt::Begin(prepared, "traced"));
  return behaviour::TraceCommand(attempt.runner(), attempt.PocCommand(),
                                 prepared.sweep.spec.timeout);
}

Expected<model::TracedCommand> PrepareAndTracePoc(const SweepContext& sweep,
                                                  const VersionSpec& version) {
  // strace and the tracer would each record the other.
  Spec spec = sweep.spec;
  spec.strace = false;
  const SweepContext plain{sweep.job, spec, sweep.poc, sweep.network, sweep.clock};
  templates::Stage stage = TRY(BakeTarget(plain, version));
  return PrepareVersion(plain, version, std::move(stage)).and_then(TracePoc);
}

}  // namespace

TracedAttempt TraceOneAttempt(const SweepContext& sweep, const VersionSpec& version,
                              const PreparedVersion* prepared) {
  sweep.job.progress(Cat(version.version, ": one more attempt, traced"));
  Expected<model::TracedCommand> traced = prepared != nullptr && !sweep.spec.strace
                                              ? TracePoc(*prepared)
                                              : PrepareAndTracePoc(sweep, version);
  if (traced) return Trace{std::move(*traced), version.version};
  FailedTrace failed{.version = version.version};
  failed.MarkFailed(traced.error().message);
  return failed;
}

}  // namespace blastcell::triage

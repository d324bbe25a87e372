#include "jobs/triage/behaviour.h"

#include "base/json.h"
#include "jobs/detonate/trace_command.h"
#include "jobs/triage/attempt.h"

namespace blastcell::triage {
namespace {

Expected<Json> Trace(const Rig& rig) {
  const Attempt attempt = TRY(Attempt::Begin(rig, "traced"));
  return detonate::TraceCommand(attempt.runner(), attempt.PocCommand(), rig.setting.spec.timeout);
}

Expected<Json> ArmAndTrace(const Setting& setting, const Case& what) {
  // strace and the tracer would each record the other.
  Spec spec = setting.spec;
  spec.strace = false;
  const Setting plain{setting.context, spec, setting.poc, setting.network, setting.clock};
  templates::Stage stage = TRY(BakeTarget(plain, what));
  return Arm(plain, what, std::move(stage)).and_then(Trace);
}

}  // namespace

Json TraceOneAttempt(const Setting& setting, const Case& what, const Rig* armed) {
  setting.context.progress(Cat(what.version, ": one more attempt, traced"));
  const Expected<Json> traced =
      armed != nullptr && !setting.spec.strace ? Trace(*armed) : ArmAndTrace(setting, what);
  Json behaviour = {{"version", what.version}};
  behaviour.update(
      traced ? *traced
             : Json{{"status", "failed"}, {"problems", Json::array({traced.error().message})}});
  return behaviour;
}

}  // namespace blastcell::triage

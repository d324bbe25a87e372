#include "triage/behaviour.h"

#include "base/json.h"
#include "detonate/trace_command.h"
#include "triage/attempt.h"

namespace blastcell::triage {
namespace {

Expected<Json> Trace(const Setting& setting, const Case& what) {
  // strace and the tracer would each record the other.
  Spec spec = setting.spec;
  spec.strace = false;
  const Setting plain{setting.context, spec, setting.poc, setting.network, setting.clock};
  templates::Stage stage = TRY(BakeTarget(plain, what));
  const Rig rig = TRY(Arm(plain, what, std::move(stage)));
  const Attempt attempt = TRY(Attempt::Begin(rig, "traced"));
  return detonate::TraceCommand(attempt.runner(), attempt.PocCommand(), spec.timeout);
}

}  // namespace

Json TraceOneAttempt(const Setting& setting, const Case& what) {
  setting.context.progress(Cat(what.version, ": one more attempt, traced"));
  const Expected<Json> traced = Trace(setting, what);
  Json behaviour = {{"version", what.version}};
  behaviour.update(
      traced ? *traced
             : Json{{"status", "failed"}, {"problems", Json::array({traced.error().message})}});
  return behaviour;
}

}  // namespace blastcell::triage

#include "behaviour/trace_command.h"

#include "behaviour/listing.h"
#include "behaviour/rules/signatures.h"
#include "behaviour/watch.h"

namespace blastcell::behaviour {

Expected<model::TracedCommand> TraceCommand(sandbox::Sandbox& guest, sandbox::Command command,
                                            Millis timeout) {
  const RuleSet* rules = TRY(BuiltInRules());
  command.timeout_ms = 0;
  const WatchSettings settings{
      .command = std::move(command), .timeout = timeout, .with_services = true};
  Activity activity;
  const Run run = TRY(Watch(guest, settings, activity));
  Changes changes;
  changes.AddTrace(activity, false);
  model::TracedCommand traced = List(run, activity, changes);
  traced.signatures = MatchRules({rules}, {activity, changes, model::Traffic()});
  model::SortBySeverity(traced.signatures);
  return traced;
}

}  // namespace blastcell::behaviour

#include "jobs/detonate/trace_command.h"

#include "base/json.h"
#include "jobs/detonate/output/members.h"
#include "jobs/detonate/rules/signatures.h"
#include "report/envelope.h"

namespace blastcell::detonate {

Expected<Json> TraceCommand(sandbox::Sandbox& guest, sandbox::Command command, Millis timeout) {
  const RuleSet* rules = TRY(BuiltInRules());
  command.timeout_ms = 0;
  const WatchSettings settings{
      .command = std::move(command), .timeout = timeout, .with_services = true};
  Activity activity;
  const Run run = TRY(Watch(guest, settings, activity));
  Changes changes;
  changes.AddTrace(activity, false);
  Json whole = EmptyReport();
  AddBehaviour(whole, run, activity, changes);
  whole["signatures"] = MatchRules({rules}, {activity, changes, Json()});
  report::SortBySeverity(whole["signatures"]);
  Json part;
  for (const char* name :
       {"status", "problems", "run", "processes", "files", "sockets", "refusals", "signatures"}) {
    part[name] = std::move(whole[name]);
  }
  return part;
}

}  // namespace blastcell::detonate

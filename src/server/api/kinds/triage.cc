#include "base/json.h"
#include "jobs/triage/present.h"
#include "jobs/triage/sweep.h"

namespace blastcell::api {

jobs::Kind TriageKind() {
  return {.name = "triage",
          .check = triage::CheckSweep,
          .run = triage::RunSweep,
          .html = triage::HtmlPage,
          .assist = triage::AssistSweep,
          .outcomes = triage::Outcomes,
          .disturb = [](Json& report, const std::string& problem, const Path& output) {
            triage::MarkDisturbed(report, problem);
            return triage::RewriteExports(report, output);
          }};
}

}  // namespace blastcell::api

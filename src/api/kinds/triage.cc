#include "base/json.h"
#include "triage/present.h"
#include "triage/sweep.h"

namespace blastcell::api {

jobs::Kind TriageKind() {
  return {"triage",         triage::CheckSweep,  triage::RunSweep,
          triage::HtmlPage, triage::AssistSweep, triage::Outcomes};
}

}  // namespace blastcell::api

#include "jobs/erase.h"
#include "jobs/triage/job.h"

namespace blastcell::api {

jobs::Kind TriageKind() { return jobs::Erase(triage::Job()); }

}  // namespace blastcell::api

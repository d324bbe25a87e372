#include "jobs/detonate/job.h"
#include "jobs/erase.h"

namespace blastcell::api {

jobs::Kind DetonationKind() { return jobs::Erase(detonate::Job()); }

}  // namespace blastcell::api

#include "detonate/job.h"

namespace blastcell::api {

jobs::Kind DetonationKind() { return detonate::JobKind(); }

}  // namespace blastcell::api

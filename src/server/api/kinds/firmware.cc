#include "jobs/erase.h"
#include "jobs/firmware/job.h"

namespace blastcell::api {

jobs::Kind FirmwareKind() { return jobs::Erase(firmware::Job()); }

}  // namespace blastcell::api

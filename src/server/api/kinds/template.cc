#include "jobs/erase.h"
#include "jobs/template/job.h"

namespace blastcell::api {

jobs::Kind TemplateKind() { return jobs::Erase(template_job::Job()); }

}  // namespace blastcell::api

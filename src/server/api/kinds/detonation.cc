#include "base/json.h"
#include "jobs/detonate/job.h"

namespace blastcell::api {

jobs::Kind DetonationKind() {
  jobs::Kind kind = detonate::JobKind();
  kind.disturb = [](Json& report, const std::string& problem, const Path& output) {
    detonate::MarkDisturbed(report, problem);
    return detonate::RewriteExports(report, output);
  };
  kind.templates = [](const Json& options) { return std::vector{Text(options, "template")}; };
  return kind;
}

}  // namespace blastcell::api

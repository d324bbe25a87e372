#include "base/json.h"
#include "jobs/firmware/case_runner.h"
#include "jobs/firmware/job.h"
#include "jobs/firmware/page.h"
#include "jobs/firmware/settings.h"
#include "jobs/firmware/summary.h"
#include "jobs/known_options.h"

namespace blastcell::api {

jobs::Kind FirmwareKind() {
  return {.name = "firmware",
          .check = [](const Json& options, const Path& inputs) -> Status {
            TRY(jobs::CheckOptions("firmware", options));
            TRY(firmware::ReadSettings(options, inputs));
            return {};
          },
          .run = firmware::RunJob,
          .html = firmware::Page,
          .assist = firmware::AssistWithCases,
          .outcomes = firmware::Outcomes,
          .disturb =
              [](Json& report, const std::string& problem, const Path& output) {
                firmware::MarkDisturbed(report, problem);
                return firmware::RewriteExports(report, output);
              }};
}

}  // namespace blastcell::api

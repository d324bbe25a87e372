#include "report/envelope.h"

#include <algorithm>

#include "base/clock.h"
#include "base/install.h"
#include "base/json.h"
#include "base/text.h"

namespace blastcell::report {

Json NewReport(std::string_view kind) {
  return {{"schema", Cat("blastcell/", kind, "/1")},
          {"kind", kind},
          {"status", "complete"},
          {"problems", Json::array()},
          {"created_at", FormatTime(WallMillis())},
          {"environment", {{"blastcell", Version()}}}};
}

void AddEnvironment(Json& report, const Json& members) {
  if (members.is_object()) report["environment"].update(members);
}

void MarkIncomplete(Json& report, std::string_view problem) {
  if (IsComplete(report)) report["status"] = "incomplete";
  Json& problems = report["problems"];
  const Json text = ValidUtf8(problem);
  if (std::find(problems.begin(), problems.end(), text) == problems.end()) problems.push_back(text);
}

void MarkFailed(Json& report, std::string_view problem) {
  MarkIncomplete(report, problem);
  report["status"] = "failed";
}

bool IsComplete(const Json& report) { return Text(report, "status") == "complete"; }

void SortBySeverity(Json& findings) {
  const auto rank = [](const Json& entry) {
    return entry["severity"] == "high" ? 0 : entry["severity"] == "medium" ? 1 : 2;
  };
  std::ranges::stable_sort(findings.get_ref<Json::array_t&>(), {}, rank);
}

}  // namespace blastcell::report

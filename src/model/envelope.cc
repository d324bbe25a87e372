#include "model/envelope.h"

#include <algorithm>

#include "base/clock.h"
#include "base/install.h"
#include "base/text.h"

namespace blastcell::model {

void Coverage::MarkIncomplete(std::string_view problem) {
  if (complete()) status = Completeness::kIncomplete;
  std::string text = ValidUtf8(problem);
  if (std::ranges::count(problems, text) == 0) problems.push_back(std::move(text));
}

void Coverage::MarkFailed(std::string_view problem) {
  MarkIncomplete(problem);
  status = Completeness::kFailed;
}

void Envelope::Begin(std::string_view report_kind, Environment& environment) {
  schema = Cat("blastcell/", report_kind, "/1");
  kind = report_kind;
  created_at = FormatTime(WallMillis());
  environment.blastcell = Version();
}

}  // namespace blastcell::model

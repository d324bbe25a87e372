#include "jobs/clock.h"

#include "base/clock.h"
#include "base/text.h"

namespace blastcell::jobs {

Expected<Clock> Clock::Parse(std::string_view option) {
  const std::string text(Trim(option));
  if (Lower(text) == "now") return Clock{};
  if (Lower(text) == "baked") return Clock{Policy::kBaked};
  const std::optional<int64_t> date = ParseTime(text);
  if (!date || *date < *ParseTime("1971-01-01") || *date >= *ParseTime("2100-01-01")) {
    return Fail(Fault::kBadInput, "the clock must be now, baked, or a date from 1971 to 2099 such ",
                "as 2031-04-05 or 2031-04-05T06:07Z, not \"", Printable(option), "\"");
  }
  return Clock{Policy::kDate, *date};
}

}  // namespace blastcell::jobs

#include "jobs/triage/present.h"

#include <fmt/core.h>

#include <cmath>

#include "base/json.h"
#include "base/text.h"

namespace blastcell::triage {

std::string Percent(double rate, Round round) {
  const double tenths =
      round == Round::kUp ? std::ceil(rate * 1000 - 1e-6) : std::floor(rate * 1000 + 1e-6);
  return fmt::format("{:g}%", std::abs(tenths) / 10);
}

std::string IntervalOf(const Json& version) {
  const Json& interval = Member(version, "interval95");
  return Cat(Percent(interval.at(0), Round::kDown), " to ", Percent(interval.at(1), Round::kUp));
}

std::vector<std::string> Outcomes(const Json& report) {
  std::vector<std::string> results;
  for (const Json& version : Member(report, "versions")) results.push_back(Text(version, "result"));
  return results;
}

std::string TitleOf(const Json& report) {
  const std::string cve = Text(report, "cve");
  return Cat("Triage of ", Text(report, "id"), cve.empty() ? "" : Cat(" (", cve, ")"));
}

report::Tone ToneOf(const Json& version) {
  const std::string result = Text(version, "result");
  if (result == "inconclusive") return report::Tone::kWarn;
  return result == "reproduced" ? report::Tone::kBad : report::Tone::kGood;
}

std::string EditsOf(const Json& report) {
  std::vector<std::string> edits;
  for (const Json& edit : Member(Member(report, "poc"), "edits")) {
    const std::string kind = Text(edit, "kind");
    edits.push_back(Cat(Text(edit, "file"), ": ",
                        kind == "replace" ? Cat(Text(edit, "from"), " became ", Text(edit, "to"))
                        : kind == "line_ends" ? "saved as a Unix script"
                                              : "edited by hand"));
  }
  return edits.empty() ? "none" : Join(edits, "; ") + " (see poc.diff)";
}

std::vector<std::string> CaveatsOf(const Json& report) {
  std::vector<std::string> caveats;
  for (const Json& version : Member(report, "versions")) {
    for (const std::string& note : Texts(version, "notes"))
      caveats.push_back(Cat(Text(version, "version"), ": ", note));
  }
  if (const auto untested = Texts(report, "untested"); !untested.empty()) {
    caveats.push_back(Cat("not tested: ", Join(untested, ", "),
                          "; only a full sweep is sure to see a bug that comes back"));
  }
  const Json& behaviour = Member(report, "behaviour");
  for (const Json& signature : Member(behaviour, "signatures")) {
    if (Text(signature, "severity") != "medium" && Text(signature, "severity") != "high") continue;
    caveats.push_back(Cat("the PoC may do more than it claims: ", Text(signature, "title")));
  }
  return caveats;
}

}  // namespace blastcell::triage

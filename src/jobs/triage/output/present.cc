#include "jobs/triage/output/present.h"

#include <fmt/core.h>

#include <cmath>

#include "base/text.h"

namespace blastcell::triage {

std::string Percent(double rate, Round round) {
  const double tenths =
      round == Round::kUp ? std::ceil(rate * 1000 - 1e-6) : std::floor(rate * 1000 + 1e-6);
  return fmt::format("{:g}%", std::abs(tenths) / 10);
}

std::string IntervalOf(const Counts& counts) {
  return Cat(Percent(counts.interval95.at(0), Round::kDown), " to ",
             Percent(counts.interval95.at(1), Round::kUp));
}

double HitRate(const Counts& counts) {
  if (counts.attempts == 0) return 0;
  return static_cast<double>(counts.hits) / static_cast<double>(counts.attempts);
}

std::vector<std::string> Outcomes(const Report& report) {
  std::vector<std::string> results;
  results.reserve(report.versions.size());
  for (const VersionReport& version : report.versions) {
    results.push_back(codec::WordFor(version.result));
  }
  return results;
}

std::string TitleOf(const Report& report) {
  return Cat("Triage of ", report.id, report.cve ? Cat(" (", *report.cve, ")") : "");
}

report::Tone ToneOf(Result result) {
  if (result == Result::kInconclusive) return report::Tone::kWarn;
  return result == Result::kReproduced ? report::Tone::kBad : report::Tone::kGood;
}

std::string EditsOf(const Report& report) {
  std::vector<std::string> edits;
  edits.reserve(report.poc.edits.size());
  for (const Edit& edit : report.poc.edits) {
    edits.push_back(Cat(edit.file, ": ",
                        edit.kind == EditKind::kReplace    ? Cat(edit.from, " became ", edit.to)
                        : edit.kind == EditKind::kLineEnds ? "saved as a Unix script"
                                                           : "edited by hand"));
  }
  return edits.empty() ? "none" : Join(edits, "; ") + " (see poc.diff)";
}

std::vector<std::string> EarlierOf(const Report& report) {
  std::vector<std::string> lines;
  for (const EarlierReport& other : report.earlier.value_or(std::vector<EarlierReport>())) {
    std::vector<std::string> same;
    if (other.same_poc) same.emplace_back("the same PoC");
    for (const std::string& crash : other.same_crashes) same.push_back("the same crash, " + crash);
    lines.push_back(Cat(other.label, " (", other.job, ", ", other.created_at.substr(0, 10),
                        "): ", Join(same, "; ")));
  }
  return lines;
}

std::string OriginOf(const VersionReport& version) {
  if (!version.origin) return "";
  const Origin& origin = *version.origin;
  const size_t shown = std::min<size_t>(origin.dependencies.size(), 12);
  const size_t more = origin.dependencies.size() - shown;
  return Cat(origin.name, origin.date ? " of " + *origin.date : "", shown > 0 ? ", with " : "",
             Join({origin.dependencies.begin(), origin.dependencies.begin() + shown}, ", "),
             more > 0 ? Cat(" and ", more, " more") : "");
}

std::vector<std::string> CaveatsOf(const Report& report) {
  std::vector<std::string> caveats = report.notes.value_or(std::vector<std::string>());
  for (const VersionReport* version : report.TestedVersions()) {
    for (const std::string& note : version->notes) {
      caveats.push_back(Cat(version->version, ": ", note));
    }
  }
  if (!report.untested.empty()) {
    caveats.push_back(Cat("not tested: ",
                          report.untested.size() > 30 ? Cat(report.untested.size(), " versions")
                                                      : Join(report.untested, ", "),
                          "; only a full sweep is sure to see a bug that comes back"));
  }
  if (const Trace* trace = report.trace()) {
    for (const model::Signature& signature : trace->signatures) {
      if (signature.severity < model::Severity::kMedium) continue;
      caveats.push_back(Cat("the PoC may do more than it claims: ", signature.title));
    }
  }
  return caveats;
}

}  // namespace blastcell::triage

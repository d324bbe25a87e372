#include "jobs/triage/earlier.h"

#include <algorithm>
#include <set>

namespace blastcell::triage {

constexpr size_t kMaxEarlier = 20;

std::vector<std::string> TellingSignatures(const Report& report) {
  std::set<std::string> signatures;
  for (const VersionReport& version : report.versions) {
    for (const CrashGroup& crash : version.crashes) {
      if (!crash.frames.empty()) signatures.insert(crash.signature);
    }
  }
  return {signatures.begin(), signatures.end()};
}

void AddEarlierReports(Report& report, const jobs::Context& job) {
  const auto note = [&](std::string text) {
    if (!report.notes) report.notes.emplace();
    report.notes->push_back(std::move(text));
  };
  std::vector<std::string> terms = TellingSignatures(report);
  terms.push_back(report.poc.sha256);
  std::vector<EarlierReport> earlier;
  for (const std::string& term : terms) {
    const auto found = job.find_jobs("triage", term);
    if (!found) return note("earlier reports could not be searched: " + found.error().message);
    for (const model::Job& other : *found) {
      auto entry = std::ranges::find(earlier, other.id, &EarlierReport::job);
      if (entry == earlier.end())
        entry = earlier.insert(entry, {other.id, other.label, other.created_at});
      if (term == report.poc.sha256) {
        entry->same_poc = true;
      } else {
        entry->same_crashes.push_back(term);
      }
    }
  }
  // Another report matters more than an earlier run of this one.
  std::ranges::sort(earlier, std::greater(), [&](const EarlierReport& each) {
    return std::pair(each.label != report.id, each.created_at);
  });
  if (earlier.size() > kMaxEarlier) {
    note(Cat("only ", kMaxEarlier, " of the earlier reports are named"));
    earlier.resize(kMaxEarlier);
  }
  if (!earlier.empty()) report.earlier = std::move(earlier);
}

}  // namespace blastcell::triage

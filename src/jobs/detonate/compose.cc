#include "jobs/detonate/compose.h"

#include <algorithm>
#include <set>

#include "base/json.h"
#include "jobs/detonate/output/exports.h"
#include "jobs/detonate/output/page.h"
#include "jobs/detonate/rules/signatures.h"
#include "jobs/replay/facts.h"
#include "report/envelope.h"

namespace blastcell::detonate {
namespace {

constexpr size_t kMaxDifferences = 200;

Json OnlyIn(const std::vector<std::string>& facts, const std::vector<std::string>& others) {
  std::vector<std::string> rest;
  std::ranges::set_difference(facts, others, std::back_inserter(rest));
  if (const size_t count = rest.size(); count > kMaxDifferences) {
    rest.resize(kMaxDifferences);
    rest.push_back(Cat("and ", count - kMaxDifferences, " more"));
  }
  return rest;
}

}  // namespace

Status WritePart(const Json& part, const Path& folder) {
  TRY(WriteFile(folder / "report.json", Dump(part, 2)));
  return WriteFile(folder / "report.html", ReportPage(part));
}

Status PublishPart(Json& part, const std::vector<Doubt>& doubts, const Path& output,
                   const std::string& folder) {
  part["folder"] = folder;
  Judge(part, doubts);
  WriteExports(part, output / folder);
  return WritePart(part, output / folder);
}

void LiftFindings(Json& whole, const Json& part, const std::string& name) {
  for (const std::string& problem : Texts(part, "problems")) {
    (Text(part, "status") == "failed" ? report::MarkFailed : report::MarkIncomplete)(
        whole, Cat(name, ": ", problem));
  }
  for (const char* list : {"signatures", "iocs"}) {
    const char* key = list == std::string_view("iocs") ? "value" : "id";
    std::set<std::string> known;
    for (const Json& entry : Member(whole, list)) known.insert(Text(entry, key));
    for (Json entry : Member(part, list)) {
      if (!known.insert(Text(entry, key)).second) continue;
      if (entry.contains("evidence")) {
        for (Json& evidence : entry["evidence"]) {
          evidence.update(
              {{"text", Cat(name, ": ", Text(evidence, "text"))}, {"process", nullptr}});
        }
      }
      whole[list].push_back(std::move(entry));
    }
  }
  report::SortBySeverity(whole["signatures"]);
}

void LiftDoubt(std::vector<Doubt>& doubts, const Json& part, const std::string& name) {
  if (Text(part, "verdict") != "inconclusive") return;
  doubts.push_back({name + " is inconclusive", Texts(part, "suggestions").at(0)});
}

Json Differences(const Json& run, const Json& main) {
  const std::vector<std::string> here = replay::BehaviourOf(run);
  const std::vector<std::string> there = replay::BehaviourOf(main);
  return {{"only_here", OnlyIn(here, there)}, {"only_in_main", OnlyIn(there, here)}};
}

}  // namespace blastcell::detonate

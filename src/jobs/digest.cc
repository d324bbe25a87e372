#include "jobs/digest.h"

#include <set>

#include "base/json.h"
#include "jobs/record.h"

namespace blastcell::jobs {
namespace {

void FindGenerations(const Json& value, std::set<std::string>& found) {
  if (!value.is_structured()) return;
  const std::string generation = Text(Member(value, "environment"), "generation");
  if (!generation.empty()) found.insert(generation);
  for (const Json& member : value) FindGenerations(member, found);
}

}  // namespace

void AddDigest(Json& record, const Json& report, const std::vector<Kind>& kinds) {
  for (const char* name : {"status", "verdict"}) {
    if (Member(report, name).is_string()) record[name] = report[name];
  }
  if (const auto kind = FindKind(kinds, Text(record, "kind")); kind && (*kind)->outcomes) {
    Json counts = Json::object();
    for (const std::string& word : (*kind)->outcomes(report))
      counts[word] = Integer(counts, word) + 1;
    record["outcomes"] = counts;
  }
  for (const char* name : {"sample", "poc", "image"}) {
    const Json& hash = Member(Member(report, name), "sha256");
    if (hash.is_string()) record["sha256"] = hash;
  }
  std::set<std::string> generations;
  FindGenerations(report, generations);
  record["generations"] = generations;
}

}  // namespace blastcell::jobs

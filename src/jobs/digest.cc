#include "jobs/digest.h"

#include <set>

#include "base/json.h"
#include "jobs/record.h"

namespace blastcell::jobs {
namespace {

constexpr size_t kMaxTerms = 500;
constexpr size_t kMaxTermBytes = 256;

void FindGenerations(const Json& value, std::set<std::string>& found) {
  if (!value.is_structured()) return;
  const std::string generation = Text(Member(value, "environment"), "generation");
  if (!generation.empty()) found.insert(generation);
  for (const Json& member : value) FindGenerations(member, found);
}

void FindTerms(const Json& value, std::set<std::string>& found) {
  if (value.is_string() && found.size() < kMaxTerms) {
    found.insert(value.get<std::string>().substr(0, kMaxTermBytes));
  }
  if (!value.is_structured()) return;
  for (const Json& member : value) FindTerms(member, found);
}

std::set<std::string> TermsOf(const Json& report) {
  std::set<std::string> terms;
  for (const char* name : {"sample", "container", "poc", "image"}) {
    FindTerms(Member(report, name), terms);
  }
  for (const char* side : {"a", "b"}) FindTerms(Member(Member(report, side), "image"), terms);
  for (const Json& member : Member(report, "members")) FindTerms(Member(member, "sample"), terms);
  for (const Json& ioc : Member(report, "iocs")) FindTerms(Member(ioc, "value"), terms);
  for (const Json& lookup : Member(Member(report, "network"), "dns")) {
    FindTerms(Member(lookup, "name"), terms);
  }
  return terms;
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
  record["terms"] = TermsOf(report);
  std::set<std::string> generations;
  FindGenerations(report, generations);
  record["generations"] = generations;
}

}  // namespace blastcell::jobs

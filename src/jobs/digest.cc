#include "jobs/digest.h"

#include <set>

#include "base/json.h"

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

}  // namespace

void AddDigest(Json& record, const Json& report) {
  for (const char* name : {"status", "verdict"}) {
    if (Member(report, name).is_string()) record[name] = report[name];
  }
  std::set<std::string> terms;
  for (const char* name : {"sample", "poc", "image"}) {
    const Json& subject = Member(report, name);
    if (Member(subject, "sha256").is_string()) record["sha256"] = subject["sha256"];
    FindTerms(subject, terms);
  }
  FindTerms(Member(report, "iocs"), terms);
  record["terms"] = terms;
  std::set<std::string> generations;
  FindGenerations(report, generations);
  record["generations"] = generations;
}

}  // namespace blastcell::jobs

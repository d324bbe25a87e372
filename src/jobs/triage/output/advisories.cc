// Drafts in the formats of OSV 1.6 and OpenVEX 0.2.0.
#include <algorithm>
#include <map>

#include "base/hash.h"
#include "base/json.h"
#include "base/text.h"
#include "jobs/triage/output/present.h"

namespace blastcell::triage {
namespace {

// OSV's name for the package behind a package URL; null where it has none.
Json OsvPackage(const std::string& purl) {
  static const std::map<std::string, std::string> kEcosystems = {
      {"cargo", "crates.io"},  {"composer", "Packagist"},
      {"gem", "RubyGems"},     {"golang", "Go"},
      {"hex", "Hex"},          {"maven", "Maven"},
      {"npm", "npm"},          {"nuget", "NuGet"},
      {"pub", "Pub"},          {"pypi", "PyPI"},
      {"deb/debian", "Debian"}};
  for (const auto& [type, ecosystem] : kEcosystems) {
    if (!purl.starts_with(Cat("pkg:", type, "/"))) continue;
    std::string name = ReplaceAll(purl.substr(type.size() + 5), "%40", "@");
    if (type == "maven") name = ReplaceAll(name, "/", ":");
    return {{"ecosystem", ecosystem}, {"name", name}, {"purl", purl}};
  }
  return nullptr;
}

// What OSV calls that version.
std::string OsvName(const Report& report, const std::string& version) {
  if (report.commits && report.commits->contains(version)) return report.commits->at(version);
  const bool is_go = report.purl.value_or("").starts_with("pkg:golang/");
  return version.substr(is_go && version.starts_with('v') ? 1 : 0);
}

std::string ProductOf(const Report& report, const std::string& version) {
  const std::string escaped = ReplaceAll(ReplaceAll(version, "+", "%2B"), ":", "%3A");
  return Cat(report.purl.value_or("pkg:generic/" + report.id), "@", escaped);
}

// Oldest first, with null for one that was not tested.
std::vector<std::pair<std::string, const VersionReport*>> AllVersions(const Report& report) {
  std::vector<std::pair<std::string, const VersionReport*>> all;
  std::map<std::string, const VersionReport*> tested;
  for (const VersionReport& version : report.versions) {
    tested[version.version] = &version;
    if (!report.order) all.emplace_back(version.version, &version);
  }
  for (const std::string& name : report.order.value_or(std::vector<std::string>())) {
    all.emplace_back(name, tested[name]);
  }
  return all;
}

}  // namespace

std::string OsvDraft(const Report& report) {
  Json affected = {{"ranges", Json::array()}, {"versions", Json::array()}};
  if (Json package = OsvPackage(report.purl.value_or("")); !package.is_null())
    affected["package"] = package;
  std::vector<std::string> details;
  for (const VersionReport& version : report.versions) {
    details.push_back(Cat(version.version, ": ", version.cause ? "inconclusive" : version.summary));
    if (version.result != Result::kReproduced) continue;
    const std::string name = OsvName(report, version.version);
    if (!report.repository) {
      affected["versions"].push_back(name);
    } else if (!name.starts_with(version.version)) {  // A tag, and no short hash.
      affected["versions"].push_back(version.version);
    }
  }
  for (const Range& range : report.ranges) details.push_back(range.summary);
  // What lies outside the ranges reads as safe, so they cover every version that has no result.
  std::vector<std::string> unknown;
  Json events = Json::array();
  bool has_hit = false;  // In the range that is open.
  size_t shown = 0;      // The ranges with a hit, which come first.
  const auto close = [&] {
    if (events.empty()) return;
    Json range = {{"type", report.repository ? "GIT" : "ECOSYSTEM"},
                  {"events", std::exchange(events, Json::array())}};
    if (report.repository) range["repo"] = *report.repository;
    if (!has_hit) range["database_specific"] = {{"under_investigation", true}};
    Json& ranges = affected["ranges"];
    ranges.insert(std::exchange(has_hit, false) ? ranges.begin() + shown++ : ranges.end(), range);
  };
  for (bool is_first = true; const auto& [name, version] : AllVersions(report)) {
    const Result result = version != nullptr ? version->result : Result::kInconclusive;
    if (result == Result::kInconclusive) unknown.push_back(name);
    has_hit = has_hit || result == Result::kReproduced;
    if (result != Result::kNotReproduced && events.empty()) {
      // "0" is how OSV says that no earlier version is known to be safe.
      events.push_back({{"introduced", is_first ? "0" : OsvName(report, name)}});
    } else if (result == Result::kNotReproduced && !events.empty()) {
      events.push_back({{"fixed", OsvName(report, name)}});
      close();
    }
    is_first = false;
  }
  close();
  if (!unknown.empty()) {
    details.push_back("The ranges include versions that have no result: " + Join(unknown, ", "));
    affected["database_specific"] = {{"under_investigation", unknown}};
  }
  Json draft = {{"schema_version", "1.6.0"},
                {"id", "x_" + report.id},
                {"modified", report.created_at},
                {"aliases", Json::array()},
                {"summary", "Draft: " + TitleOf(report)},
                {"details", Join(details, ".\n") + "."},
                {"affected", Json::array()},
                {"database_specific", {{"draft", true}, {"poc_sha256", report.poc.sha256}}}};
  if (report.cve) draft["aliases"].push_back(*report.cve);
  if (!affected["ranges"].empty()) draft["affected"].push_back(affected);
  return Dump(draft, 2) + "\n";
}

std::string OpenVexDraft(const Report& report) {
  Json statements = Json::array();
  for (const auto& [name, version] : AllVersions(report)) {
    const bool reproduced = version != nullptr && version->result == Result::kReproduced;
    Json statement = {{"vulnerability", {{"name", report.cve.value_or(report.id)}}},
                      {"products", Json::array({{{"@id", ProductOf(report, name)}}})},
                      {"status", reproduced ? "affected" : "under_investigation"},
                      {"status_notes", version != nullptr ? version->summary : "not tested"}};
    if (reproduced) statement["action_statement"] = "To be decided: this is a draft from a triage.";
    statements.push_back(statement);
  }
  const Json draft = {{"@context", "https://openvex.dev/ns/v0.2.0"},
                      {"@id", "urn:blastcell:vex:" + Sha256(Dump(statements) + report.created_at)},
                      {"author", "Unknown Author"},
                      {"timestamp", report.created_at},
                      {"version", 1},
                      {"tooling", "blastcell triage (draft)"},
                      {"statements", statements}};
  return Dump(draft, 2) + "\n";
}

}  // namespace blastcell::triage

// Drafts in the formats of OSV 1.6 and OpenVEX 0.2.0.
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

std::string ProductOf(const Report& report, const VersionReport& version) {
  const std::string escaped = ReplaceAll(ReplaceAll(version.version, "+", "%2B"), ":", "%3A");
  return Cat(report.purl.value_or("pkg:generic/" + report.id), "@", escaped);
}

}  // namespace

std::string OsvDraft(const Report& report) {
  Json affected = {{"ranges", Json::array()}, {"versions", Json::array()}};
  if (Json package = OsvPackage(report.purl.value_or("")); !package.is_null())
    affected["package"] = package;
  std::vector<std::string> details;
  for (const VersionReport& version : report.versions) {
    details.push_back(Cat(version.version, ": ", version.cause ? "inconclusive" : version.summary));
    if (version.result == Result::kReproduced) affected["versions"].push_back(version.version);
  }
  for (const Range& range : report.ranges) {
    details.push_back(range.summary);
    Json events = Json::array();
    // "0" is how OSV says that no earlier version is known to be safe.
    events.push_back({{"introduced", range.at_or_before ? "0" : range.introduced}});
    if (range.fixed) events.push_back({{"fixed", *range.fixed}});
    affected["ranges"].push_back({{"type", "ECOSYSTEM"}, {"events", events}});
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
  if (!affected["versions"].empty()) draft["affected"].push_back(affected);
  return Dump(draft, 2) + "\n";
}

std::string OpenVexDraft(const Report& report) {
  Json statements = Json::array();
  for (const VersionReport& version : report.versions) {
    const bool reproduced = version.result == Result::kReproduced && !version.version_mismatch;
    Json statement = {{"vulnerability", {{"name", report.cve.value_or(report.id)}}},
                      {"products", Json::array({{{"@id", ProductOf(report, version)}}})},
                      {"status", reproduced ? "affected" : "under_investigation"},
                      {"status_notes", version.summary}};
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

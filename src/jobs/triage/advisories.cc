// Drafts in the formats of OSV 1.6 and OpenVEX 0.2.0.
#include <map>

#include "base/hash.h"
#include "base/json.h"
#include "base/text.h"
#include "jobs/triage/present.h"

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

std::string ProductOf(const Json& report, const Json& version) {
  const std::string escaped =
      ReplaceAll(ReplaceAll(Text(version, "version"), "+", "%2B"), ":", "%3A");
  return Cat(Text(report, "purl", "pkg:generic/" + Text(report, "id")), "@", escaped);
}

}  // namespace

Json OsvDraft(const Json& report) {
  Json affected = {{"ranges", Json::array()}, {"versions", Json::array()}};
  if (Json package = OsvPackage(Text(report, "purl")); !package.is_null())
    affected["package"] = package;
  std::vector<std::string> details;
  for (const Json& version : Member(report, "versions")) {
    details.push_back(
        Cat(Text(version, "version"), ": ",
            Text(version, "cause").empty() ? Text(version, "summary") : "inconclusive"));
    if (Text(version, "result") == "reproduced")
      affected["versions"].push_back(Text(version, "version"));
  }
  for (const Json& range : Member(report, "ranges")) {
    details.push_back(Text(range, "summary"));
    Json events = Json::array();
    // "0" is how OSV says that no earlier version is known to be safe.
    events.push_back(
        {{"introduced", Flag(range, "at_or_before") ? "0" : Text(range, "introduced")}});
    if (!Text(range, "fixed").empty()) events.push_back({{"fixed", Text(range, "fixed")}});
    affected["ranges"].push_back({{"type", "ECOSYSTEM"}, {"events", events}});
  }
  Json draft = {{"schema_version", "1.6.0"},
                {"id", "x_" + Text(report, "id")},
                {"modified", Text(report, "created_at")},
                {"aliases", Json::array()},
                {"summary", "Draft: " + TitleOf(report)},
                {"details", Join(details, ".\n") + "."},
                {"affected", Json::array()},
                {"database_specific",
                 {{"draft", true}, {"poc_sha256", Text(Member(report, "poc"), "sha256")}}}};
  if (!Text(report, "cve").empty()) draft["aliases"].push_back(Text(report, "cve"));
  if (!affected["versions"].empty()) draft["affected"].push_back(affected);
  return draft;
}

Json OpenVexDraft(const Json& report) {
  Json statements = Json::array();
  for (const Json& version : Member(report, "versions")) {
    const bool reproduced =
        Text(version, "result") == "reproduced" && !Flag(version, "version_mismatch");
    Json statement = {{"vulnerability", {{"name", Text(report, "cve", Text(report, "id"))}}},
                      {"products", Json::array({{{"@id", ProductOf(report, version)}}})},
                      {"status", reproduced ? "affected" : "under_investigation"},
                      {"status_notes", Text(version, "summary")}};
    if (reproduced) statement["action_statement"] = "To be decided: this is a draft from a triage.";
    statements.push_back(statement);
  }
  return {{"@context", "https://openvex.dev/ns/v0.2.0"},
          {"@id", "urn:blastcell:vex:" + Sha256(Dump(statements) + Text(report, "created_at"))},
          {"author", "Unknown Author"},
          {"timestamp", Text(report, "created_at")},
          {"version", 1},
          {"tooling", "blastcell triage (draft)"},
          {"statements", statements}};
}

}  // namespace blastcell::triage

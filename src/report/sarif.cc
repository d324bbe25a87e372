#include "report/sarif.h"

#include <fmt/format.h>

#include <map>

#include "base/hash.h"
#include "base/json.h"
#include "base/text.h"
#include "codec/codec.h"

namespace blastcell::report {
namespace {

using model::Severity;

// In a message, brackets would make a link, and braces a placeholder.
Json SarifMessage(std::string_view raw) {
  std::string text;
  for (const char c : Printable(raw)) {
    if (c == '[' || c == ']' || c == '\\') text += '\\';
    text.append(c == '{' || c == '}' ? 2 : 1, c);
  }
  return {{"text", text}};
}

std::string RelativeUri(std::string_view name) {
  std::string uri;
  for (const unsigned char c : name) {
    const bool plain = std::isalnum(c) != 0 || c == '.' || c == '-' || c == '_';
    uri += plain ? std::string(1, static_cast<char>(c)) : fmt::format("%{:02X}", c);
  }
  return uri;
}

const char* LevelOf(Severity severity) {
  return severity == Severity::kHigh ? "error" : severity == Severity::kMedium ? "warning" : "note";
}

}  // namespace

std::string Sarif(const model::Envelope& report, SarifRun run) {
  const bool failed = report.status == model::Completeness::kFailed;
  if (report.status != model::Completeness::kComplete) {
    run.results.push_back(
        {{"lab/incomplete", "The lab did not examine all of it", Severity::kMedium},
         Join(report.problems, "; ")});
  }
  Json rules = Json::array();
  Json results = Json::array();
  std::map<std::string, size_t> numbers;
  for (const auto& [rule, message, key] : run.results) {
    const auto [number, is_new] = numbers.try_emplace(rule.id, rules.size());
    if (is_new) rules.push_back({{"id", rule.id}, {"shortDescription", SarifMessage(rule.title)}});
    const Json place = {{"artifactLocation", {{"uri", RelativeUri(run.file)}}},
                        {"region", {{"startLine", 1}}}};
    Json result = {
        {"ruleId", rule.id},
        {"ruleIndex", number->second},
        {"level", LevelOf(rule.severity)},
        {"message", SarifMessage(message.empty() ? rule.title : Cat(rule.title, ": ", message))},
        {"locations", Json::array({Json{{"physicalLocation", place}}})},
        {"partialFingerprints", {{"blastcell/v1", Sha256(Cat(rule.id, ' ', key))}}}};
    if (!run.suppressed_by.empty()) {
      result["suppressions"].push_back(
          {{"kind", "external"}, {"justification", run.suppressed_by}});
    }
    results.push_back(std::move(result));
  }
  const Json driver = {{"name", "blastcell"}, {"version", run.version}, {"rules", rules}};
  const Json one = {{"tool", {{"driver", driver}}},
                    {"invocations", Json::array({Json{{"executionSuccessful", !failed}}})},
                    {"results", results}};
  return Dump({{"$schema",
                "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/"
                "sarif-schema-2.1.0.json"},
               {"version", "2.1.0"},
               {"runs", Json::array({one})}},
              2);
}

}  // namespace blastcell::report

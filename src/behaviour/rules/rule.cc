#include "behaviour/rules/rule.h"

#include <yaml-cpp/yaml.h>

#include <algorithm>

#include "base/install.h"
#include "base/text.h"
#include "base/text_file.h"
#include "behaviour/rules/auditd.h"

namespace blastcell::behaviour {
namespace {

using YAML::Node;
constexpr size_t kMaxDocuments = 1000;

std::string TextOf(const Node& map, const char* key) {
  return map && map.IsMap() && map[key] && map[key].IsScalar()
             ? std::string(Trim(map[key].Scalar()))
             : "";
}

std::vector<Node> ListOf(const Node& node) {
  if (!node) return {};
  if (!node.IsSequence()) return {node};
  return {node.begin(), node.end()};
}

Expected<std::vector<std::string>> TextsOf(const Node& node) {
  std::vector<std::string> texts;
  size_t bytes = 0;
  for (const Node& item : ListOf(node)) {
    bytes += texts.emplace_back(item.Scalar()).size();
    if (bytes > RuleSet::kMaxFileBytes) {
      return Fail(Fault::kBadInput, "its aliases stand for over ",
                  FormatSize(RuleSet::kMaxFileBytes));
    }
  }
  return texts;
}

// `budget` counts values down, since aliases can multiply them.
Expected<Test> CompileValues(const std::string& key, const Node& node, int64_t& budget) {
  std::vector<std::optional<std::string>> values;
  for (const Node& value : ListOf(node)) {
    if (value.IsMap() || value.IsSequence())
      return Fail(Fault::kBadInput, key, " holds a nested value");
    budget -= 1 + static_cast<int64_t>((key.size() + value.Scalar().size()) / 100);
    if (budget < 0) return Fail(Fault::kBadInput, "it has over ", RuleSet::kMaxValues, " values");
    TRY(CheckAuditValue(key, value.Scalar()));
    values.push_back(value.IsNull() ? std::nullopt : std::optional(value.Scalar()));
  }
  return CompileField(key, values);
}

Expected<Test> CompileSelection(const Node& selection, int64_t& budget) {
  std::vector<Test> choices;
  for (const Node& choice : ListOf(selection)) {
    std::vector<Test> tests;
    if (!choice.IsMap()) tests.push_back(TRY(CompileValues("", choice, budget)));
    for (const auto& entry : choice)
      tests.push_back(TRY(CompileValues(entry.first.Scalar(), entry.second, budget)));
    if (tests.empty()) return Fail(Fault::kBadInput, "a selection is empty");
    choices.push_back(AllOf(std::move(tests)));
  }
  // Shared, because a condition may name it many times.
  const auto shared = std::make_shared<Test>(AnyOf(std::move(choices)));
  return [shared](const Fact& fact) { return (*shared)(fact); };
}

Expected<Test> CompileDetection(const Node& detection) {
  if (!detection || !detection.IsMap() || !detection["condition"]) {
    return Fail(Fault::kBadInput, "it has no detection with a condition");
  }
  int64_t budget = RuleSet::kMaxValues;
  std::map<std::string, Test> selections;
  for (const auto& entry : detection) {
    const std::string name = entry.first.Scalar();
    if (name == "timeframe") return Fail(Fault::kBadInput, "time frames are not supported");
    if (name != "condition") selections[name] = TRY(CompileSelection(entry.second, budget));
  }
  const std::vector<std::string> conditions = TRY(TextsOf(detection["condition"]));
  return CompileCondition(Join(conditions, " or "), selections);
}

void ReadTags(const std::vector<std::string>& tags, Rule& rule) {
  for (const std::string& written : tags) {
    std::string tag = Lower(written);
    if (!tag.starts_with("attack.") || tag.size() < 9) continue;
    tag.erase(0, 7);
    std::ranges::replace(tag, '_', '-');
    const bool numbered = std::isdigit(static_cast<uint8_t>(tag[1])) != 0;
    if (numbered && tag[0] == 't') rule.attack.push_back('T' + tag.substr(1));
    if (!numbered && rule.tactic.empty()) rule.tactic = tag;
  }
}

Status ReadSource(const Node& source, Rule& rule) {
  const std::string product = Lower(TextOf(source, "product"));
  if (!product.empty() && product != "linux") return Fail(Fault::kBadInput, "it is for ", product);
  if (source && source.IsMap()) rule.categories = TRY(TextsOf(source["category"]));
  if (rule.categories.empty() && Lower(TextOf(source, "service")) == kAuditCategory) {
    rule.categories = {kAuditCategory};
  }
  if (!rule.categories.empty() && std::ranges::all_of(rule.categories, IsKnownCategory)) return {};
  return Fail(Fault::kBadInput, "its log source '", Join(rule.categories, ", "),
              TextOf(source, "service"), "' is not recorded");
}

Expected<Rule> ReadRule(const Node& document, model::RuleSource source) {
  if (!document.IsMap()) return Fail(Fault::kBadInput, "it is not a Sigma rule");
  if (document["correlation"]) return Fail(Fault::kBadInput, "correlations are not supported");
  Rule rule{.id = TextOf(document, "id"),
            .title = TextOf(document, "title"),
            .description = TextOf(document, "description"),
            .author = TextOf(document, "author")};
  if (rule.id.empty()) rule.id = rule.title;
  if (rule.id.empty()) return Fail(Fault::kBadInput, "it has neither id nor title");
  const std::string level = Lower(TextOf(document, "level"));
  rule.severity = level == "critical" || level == "high"       ? model::Severity::kHigh
                  : level == "low" || level == "informational" ? model::Severity::kLow
                                                               : model::Severity::kMedium;
  rule.source = source;
  rule.hidden = level == "hidden";
  rule.telltale = TextOf(document, "telltale") == "true";
  rule.sees_routine =
      source != model::RuleSource::kBlastcell || TextOf(document, "routine") == "true";
  ReadTags(TRY(TextsOf(document["tags"])), rule);
  TRY(ReadSource(document["logsource"], rule));
  rule.after = TextOf(document, "after");
  rule.distinct = TextOf(document["threshold"], "distinct");
  rule.count =
      std::max<int64_t>(ParseInteger(TextOf(document["threshold"], "count")).value_or(1), 1);
  rule.test = TRY(CompileDetection(document["detection"]));
  return rule;
}

void Inherit(Rule& rule, const Rule& first) {
  rule.title = first.title;
  rule.description = first.description;
  rule.severity = first.severity;
  rule.attack = first.attack;
  rule.tactic = first.tactic;
  rule.telltale = first.telltale;
}

// YAML::LoadAll never ends on some malformed text, so documents are told apart here.
std::vector<std::string> Documents(std::string_view text) {
  std::vector<std::string> documents(1);
  for (const std::string& line : Split(text, '\n')) {
    if (line.starts_with("---") && documents.size() < kMaxDocuments) documents.emplace_back();
    documents.back() += line + '\n';
  }
  return documents;
}

}  // namespace

void RuleSet::AddText(const std::string& file, std::string_view bytes, model::RuleSource source) {
  const auto text = NormalizeRules(bytes);
  if (!text) return unsupported.push_back({file, "", text.error().message});
  const size_t before = rules.size() + unsupported.size();
  for (const std::string& part : Documents(*text)) {
    try {
      const Node document = YAML::Load(part);
      if (document.IsNull()) continue;
      Expected<Rule> rule = ReadRule(document, source);
      if (rule && rule->title.empty() && !rules.empty() && rules.back().id == rule->id)
        Inherit(*rule, rules.back());
      if (rule) rules.push_back(std::move(*rule));
      if (!rule) unsupported.push_back({file, TextOf(document, "id"), rule.error().message});
    } catch (const YAML::Exception& error) {
      unsupported.push_back({file, "", error.what()});
    }
  }
  if (rules.size() + unsupported.size() == before) unsupported.push_back({file, "", "it is empty"});
}

Status RuleSet::AddFolder(const Path& folder, model::RuleSource source) {
  const std::vector<Path> files = TRY(RuleFiles(folder, {".yml", ".yaml"}));
  for (const Path& file : files) {
    const std::string name = file.lexically_relative(folder);
    const auto bytes = ReadFile(file, kMaxFileBytes);
    if (bytes) AddText(name, *bytes, source);
    if (!bytes) unsupported.push_back({name, "", bytes.error().message});
  }
  return {};
}

Expected<const RuleSet*> BuiltInRules() {
  static const Expected<RuleSet> kRules = []() -> Expected<RuleSet> {
    RuleSet set;
    TRY(set.AddFolder(Libexec("signatures"), model::RuleSource::kBlastcell));
    if (set.rules.empty()) return Fail(Fault::kLab, "the built-in signatures are missing");
    if (set.unsupported.empty()) return set;
    return Fail(Fault::kLab, "the signature ", set.unsupported[0].file,
                " is faulty: ", set.unsupported[0].reason);
  }();
  if (!kRules) return Failure(kRules.error());
  return &*kRules;
}

Expected<std::vector<Path>> RuleFiles(const Path& folder,
                                      const std::vector<std::string>& extensions) {
  std::vector<Path> files;
  std::error_code error;
  for (std::filesystem::recursive_directory_iterator at(folder, error), end; at != end;
       at.increment(error)) {
    const bool named = std::ranges::count(extensions, Lower(at->path().extension().native())) != 0;
    if (std::error_code ignored; named && at->is_regular_file(ignored)) files.push_back(at->path());
  }
  if (error) return FailWithCode(error.value(), Cat("cannot read ", folder));
  std::ranges::sort(files);
  return files;
}

}  // namespace blastcell::behaviour

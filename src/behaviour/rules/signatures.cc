#include "behaviour/rules/signatures.h"

#include <algorithm>
#include <set>

#include "base/text.h"
#include "behaviour/rules/auditd.h"
#include "report/terminal.h"

namespace blastcell::behaviour {
namespace {

struct Hits {
  std::vector<Fact> first;
  std::set<std::string> distinct;
  size_t count = 0;
  int64_t earliest_ms = INT64_MAX;
};

class Matching {
 public:
  // A rule's `after` is settled by an earlier pass.
  void Pass(const std::vector<const Rule*>& rules, const Observations& seen) {
    std::map<std::string_view, std::vector<const Rule*>> by_category;
    for (const Rule* rule : rules) {
      if (!rule->after.empty() && !earliest_.contains(rule->after)) continue;
      for (const std::string& category : rule->categories) by_category[category].push_back(rule);
    }
    if (by_category.empty()) return;
    const auto try_rules = [&](const Fact& fact) {
      for (const Rule* rule : by_category[fact.category]) Try(*rule, fact);
    };
    if (by_category.contains(kAuditCategory)) ForEachAuditRecord(seen.activity, try_rules);
    ForEachFact(seen, try_rules);
    for (const Rule* rule : rules) {
      if (!Fired(*rule)) continue;
      int64_t& earliest = earliest_.try_emplace(rule->id, INT64_MAX).first->second;
      earliest = std::min(earliest, hits[rule].earliest_ms);
    }
  }

  bool Fired(const Rule& rule) {
    return (rule.distinct.empty() ? hits[&rule].count : hits[&rule].distinct.size()) >= rule.count;
  }

  std::map<const Rule*, Hits> hits;

 private:
  void Try(const Rule& rule, const Fact& fact) {
    if (fact.routine && !rule.sees_routine) return;
    if ((!rule.after.empty() && fact.time_ms < earliest_[rule.after]) || !rule.test(fact)) return;
    Hits& own = hits[&rule];
    ++own.count;
    own.earliest_ms = std::min(own.earliest_ms, fact.time_ms);
    if (own.first.size() < kMaxEvidence) own.first.push_back(fact);
    for (const auto& [name, value] : fact.fields) {
      if (name == rule.distinct && own.distinct.size() < rule.count) own.distinct.insert(value);
    }
  }

  std::map<std::string, int64_t> earliest_;
};

model::Signature& EntryOf(std::vector<model::Signature>& signatures, const Rule& rule) {
  const std::string id = ValidUtf8(rule.id);
  const auto known = std::ranges::find(signatures, id, &model::Signature::id);
  if (known != signatures.end()) return *known;
  model::Signature& entry = signatures.emplace_back();
  entry.id = id;
  entry.title = ValidUtf8(rule.title);
  entry.severity = rule.severity;
  entry.attack = rule.attack;
  entry.tactic = ValidUtf8(rule.tactic);
  entry.description = ValidUtf8(rule.description);
  entry.source = rule.source;
  entry.author = ValidUtf8(rule.author);
  if (rule.telltale) entry.telltale = true;
  return entry;
}

}  // namespace

void AddMatch(std::vector<model::Signature>& signatures, const Rule& rule, const Fact& fact) {
  model::Signature& entry = EntryOf(signatures, rule);
  ++entry.matches;
  const std::string text = ValidUtf8(report::Shorten(fact.text, 1000));
  if (entry.evidence.size() < kMaxEvidence &&
      std::ranges::count(entry.evidence, text, &model::SignatureMatch::text) == 0) {
    entry.evidence.push_back({text, IdOrNull(fact.process), fact.time_ms});
  }
}

std::vector<model::Signature> MatchRules(const std::vector<const RuleSet*>& sets,
                                         const Observations& seen) {
  std::array<std::vector<const Rule*>, 2> passes;
  for (const RuleSet* set : sets) {
    for (const Rule& rule : set->rules) passes.at(rule.after.empty() ? 0 : 1).push_back(&rule);
  }
  Matching matching;
  for (const auto& rules : passes) matching.Pass(rules, seen);
  std::vector<model::Signature> signatures;
  for (const RuleSet* set : sets) {
    for (const Rule& rule : set->rules) {
      if (rule.hidden || !matching.Fired(rule)) continue;
      const Hits& hits = matching.hits[&rule];
      for (const Fact& fact : hits.first) AddMatch(signatures, rule, fact);
      EntryOf(signatures, rule).matches += hits.count - hits.first.size();
    }
  }
  return signatures;
}

std::vector<std::string> FindHooks(const RuleSet& rules, const Activity& activity) {
  std::set<std::string> paths;
  ForEachFact({activity, Changes(), model::Traffic()}, [&](const Fact& fact) {
    const auto installs = [&](const Rule& rule) {
      return rule.tactic == "persistence" &&
             std::ranges::count(rule.categories, "file_write") != 0 && rule.test(fact);
    };
    if (fact.category == "file_write" && fact.Value("Result") == "done" &&
        std::ranges::any_of(rules.rules, installs)) {
      paths.emplace(fact.Value("TargetFilename"));
    }
  });
  return {paths.begin(), paths.end()};
}

}  // namespace blastcell::behaviour

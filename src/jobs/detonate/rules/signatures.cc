#include "jobs/detonate/rules/signatures.h"

#include <algorithm>
#include <set>

#include "base/json.h"
#include "base/text.h"
#include "report/terminal.h"

namespace blastcell::detonate {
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
    ForEachFact(seen, [&](const Fact& fact) {
      for (const Rule* rule : by_category[fact.category]) Try(*rule, fact);
    });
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

Json& EntryOf(Json& signatures, const Rule& rule) {
  for (Json& entry : signatures) {
    if (entry["id"] == ValidUtf8(rule.id)) return entry;
  }
  return signatures.emplace_back(Json{{"id", ValidUtf8(rule.id)},
                                      {"title", ValidUtf8(rule.title)},
                                      {"severity", rule.severity},
                                      {"attack", rule.attack},
                                      {"tactic", ValidUtf8(rule.tactic)},
                                      {"description", ValidUtf8(rule.description)},
                                      {"source", rule.source},
                                      {"author", ValidUtf8(rule.author)},
                                      {"matches", 0},
                                      {"evidence", Json::array()}});
}

}  // namespace

void AddMatch(Json& signatures, const Rule& rule, const Fact& fact) {
  Json& entry = EntryOf(signatures, rule);
  entry["matches"] = Integer(entry, "matches") + 1;
  Json& evidence = entry["evidence"];
  const std::string text = ValidUtf8(report::Shorten(fact.text, 1000));
  const auto same = [&](const Json& item) { return item["text"] == text; };
  if (evidence.size() == kMaxEvidence || std::any_of(evidence.begin(), evidence.end(), same))
    return;
  evidence.push_back({{"text", text},
                      {"process", fact.process == 0 ? Json() : Json(fact.process)},
                      {"time_ms", fact.time_ms}});
}

Json MatchRules(const std::vector<const RuleSet*>& sets, const Observations& seen) {
  std::array<std::vector<const Rule*>, 2> passes;
  for (const RuleSet* set : sets) {
    for (const Rule& rule : set->rules) passes.at(rule.after.empty() ? 0 : 1).push_back(&rule);
  }
  Matching matching;
  for (const auto& rules : passes) matching.Pass(rules, seen);
  Json signatures = Json::array();
  for (const RuleSet* set : sets) {
    for (const Rule& rule : set->rules) {
      if (rule.hidden || !matching.Fired(rule)) continue;
      const Hits& hits = matching.hits[&rule];
      for (const Fact& fact : hits.first) AddMatch(signatures, rule, fact);
      Json& entry = EntryOf(signatures, rule);
      entry["matches"] = Integer(entry, "matches") + hits.count - hits.first.size();
    }
  }
  return signatures;
}

}  // namespace blastcell::detonate

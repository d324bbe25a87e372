#include "jobs/detonate/judge/lift.h"

#include <map>

#include "base/cat.h"
#include "jobs/detonate/judge/flows.h"

namespace blastcell::detonate {

void LiftFindings(Report& whole, const Report& part, const std::string& name) {
  for (const std::string& problem : part.problems) {
    if (part.status == model::Completeness::kFailed) {
      whole.MarkFailed(Cat(name, ": ", problem));
    } else {
      whole.MarkIncomplete(Cat(name, ": ", problem));
    }
  }
  for (const model::Signature& signature : part.signatures) {
    if (std::ranges::count(whole.signatures, signature.id, &model::Signature::id) != 0) continue;
    for (model::SignatureMatch& match : whole.signatures.emplace_back(signature).evidence) {
      match.text = Cat(name, ": ", match.text);
      match.process.reset();
    }
  }
  for (model::Flow flow : part.flows.value_or(std::vector<model::Flow>())) {
    std::vector<model::Flow>& flows = whole.flows ? *whole.flows : whole.flows.emplace();
    const auto same = [&](const model::Flow& known) {
      return known.what == flow.what && known.to == flow.to;
    };
    flow.process.reset();
    if (flows.size() < kMaxFlows && std::ranges::none_of(flows, same))
      flows.push_back(std::move(flow));
  }
  model::SortBySeverity(whole.signatures);
  std::map<std::string, size_t> known;
  for (const Ioc& ioc : whole.iocs) known.emplace(ioc.value, known.size());
  for (const Ioc& ioc : part.iocs) {
    const auto [place, is_new] = known.emplace(ioc.value, whole.iocs.size());
    if (is_new) {
      whole.iocs.push_back(ioc);
    } else if (ioc.detect > whole.iocs[place->second].detect) {
      whole.iocs[place->second] = ioc;
    }
  }
}

void LiftDoubt(std::vector<Doubt>& doubts, const Judgement& part, const std::string& name) {
  if (part.verdict != Verdict::kInconclusive) return;
  doubts.push_back({name + " is inconclusive", part.suggestions.at(0)});
}

}  // namespace blastcell::detonate

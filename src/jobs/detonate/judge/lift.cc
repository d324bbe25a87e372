#include "jobs/detonate/judge/lift.h"

#include <set>

#include "base/cat.h"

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
  model::SortBySeverity(whole.signatures);
  std::set<std::string> known;
  for (const Ioc& ioc : whole.iocs) known.insert(ioc.value);
  for (const Ioc& ioc : part.iocs) {
    if (known.insert(ioc.value).second) whole.iocs.push_back(ioc);
  }
}

void LiftDoubt(std::vector<Doubt>& doubts, const Judgement& part, const std::string& name) {
  if (part.verdict != Verdict::kInconclusive) return;
  doubts.push_back({name + " is inconclusive", part.suggestions.at(0)});
}

}  // namespace blastcell::detonate

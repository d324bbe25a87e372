#include "jobs/detonate/index.h"

#include <set>

namespace blastcell::detonate {

jobs::Digest DigestOf(const Report& report) {
  std::set<std::string> generations;
  for (const Report* each : report.WithAllParts()) {
    generations.insert(each->environment.generation.value_or(""));
    if (each->database) generations.insert(each->database->environment.generation.value_or(""));
  }
  generations.erase("");
  return {.verdict = codec::WordFor(report.verdict),
          .sha256 = report.sample.sha256,
          .generations = {generations.begin(), generations.end()}};
}

void AddSearchTerms(const Report& report, report::SearchTerms& terms) {
  using model::FileChange, model::Signature;
  for (const Report* each : report.WithAllParts()) {
    terms.Add(each->sample, each->container);
    terms.AddEach(each->signatures, &Signature::id, &Signature::title, &Signature::attack,
                  &Signature::tactic);
    terms.AddEach(each->files, &FileChange::path, &FileChange::sha256);
    terms.AddEach(each->iocs, &Ioc::value);
    terms.AddTraffic(each->traffic());
    if (each->not_run) terms.AddEach(*each->not_run, &NotRun::path, &NotRun::sha256);
    if (each->static_) terms.AddFuzzyHash(each->static_->tlsh);
    if (each->package) terms.Add(each->package->name);
    if (each->database) terms.Add(each->database->host);
    if (each->branch) terms.Add(each->branch->name);
  }
}

}  // namespace blastcell::detonate

#include "jobs/detonate/judge/against.h"

#include <map>
#include <set>

#include "base/text.h"
#include "behaviour/rules/signatures.h"

namespace blastcell::detonate {
namespace {

struct Acts {
  std::set<std::string> texts;
  uint64_t unlisted = 0;  // Matches past the limit of a signature's evidence.
};

// By signature, from each run, and without the release's own version and file name.
std::map<std::string, Acts> ActsOf(const Report& whole) {
  std::map<std::string, Acts> acts;
  for (const Report* run : whole.WithAllParts()) {
    for (const model::Signature& signature : run->signatures) {
      Acts& own = acts[signature.id];
      for (const model::SignatureMatch& match : signature.evidence) {
        std::string text = ReplaceAll(match.text, whole.sample.name, "SAMPLE");
        if (whole.package && !whole.package->version.empty())
          text = ReplaceAll(text, whole.package->version, "VERSION");
        own.texts.insert(std::move(text));
      }
      if (signature.evidence.size() == behaviour::kMaxEvidence)
        own.unlisted += signature.matches - signature.evidence.size();
    }
  }
  return acts;
}

}  // namespace

void KeepOnlyNews(Report& report, const Report& earlier) {
  std::map<std::string, Acts> now = ActsOf(report);
  std::map<std::string, Acts> before = ActsOf(earlier);
  std::vector<std::string> old;
  std::erase_if(report.signatures, [&](const model::Signature& signature) {
    const Acts& acts = now[signature.id];
    const bool is_old = signature.severity != model::Severity::kHigh && acts.unlisted == 0 &&
                        std::ranges::includes(before[signature.id].texts, acts.texts);
    if (is_old) old.push_back(signature.id);
    return is_old;
  });
  if (!old.empty())
    report.AddNote("left out, since the earlier release does the same: " + Join(old, ", "));
  std::erase_if(report.iocs, [&](const Ioc& ioc) {
    return ioc.value != report.sample.sha256 &&
           std::ranges::count(earlier.iocs, ioc.value, &Ioc::value) != 0 &&
           !IsAlarming(earlier.verdict);
  });
}

}  // namespace blastcell::detonate

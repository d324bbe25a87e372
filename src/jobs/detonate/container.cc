#include "jobs/detonate/container.h"

#include <fcntl.h>

#include <algorithm>
#include <set>

#include "base/json.h"
#include "base/text.h"
#include "jobs/detonate/compose.h"
#include "jobs/detonate/output/members.h"
#include "jobs/detonate/tiers.h"
#include "jobs/detonate/unpack.h"
#include "report/envelope.h"

namespace blastcell::detonate {
namespace {

struct Contents {
  std::vector<Sample> runnable;
  Json skipped = Json::array();
  std::vector<Doubt> doubts;
  std::vector<std::string> problems;
};

// Text and data are what a program comes with. Anything else that cannot run may be the payload.
bool IsInert(const std::string& refusal) {
  return refusal.starts_with("text") || refusal.starts_with("data") ||
         refusal.starts_with("nothing") || refusal == "empty";
}

Expected<Contents> Sort(const Unpacked& unpacked) {
  Contents contents{.problems = unpacked.problems};
  std::set<std::string> seen;
  for (const Companion& file : unpacked.files) {
    if (!seen.insert(file.sha256).second) continue;
    Sample sample = TRY(Sample::Examine(file.path, FileName(file.guest_path)));
    const std::string refusal = sample.identity.type.empty() ? sample.identity.refusal
                                : sample.IsContainer()       ? "an archive that was not opened"
                                : contents.runnable.size() == kMaxMembers
                                    ? Cat("past the limit of ", kMaxMembers, " runs")
                                    : "";
    if (refusal.empty()) {
      sample.folder = file.guest_path.substr(0, file.guest_path.rfind('/') + 1);
      sample.companions = unpacked.files;
      contents.runnable.push_back(std::move(sample));
      continue;
    }
    contents.skipped.push_back({{"path", ValidUtf8(file.guest_path)},
                                {"sha256", file.sha256},
                                {"reason", ValidUtf8(refusal)}});
    if (!IsInert(refusal) && contents.doubts.size() < kMaxMembers) {
      contents.doubts.push_back({Cat(file.guest_path, " was not run: it is ", refusal),
                                 "examine the members that were not run on their own"});
    }
  }
  return contents;
}

Failure NothingToRun(const Contents& contents) {
  std::vector<std::string> reasons = contents.problems;
  for (const Json& entry : contents.skipped) {
    if (reasons.size() < 5)
      reasons.push_back(Cat(Text(entry, "path"), " is ", Text(entry, "reason")));
  }
  return Fail(Fault::kBadInput, "it holds nothing to run", reasons.empty() ? "" : ": ",
              Printable(Join(reasons, "; ")));
}

Expected<Json> DetonateEach(Bench& bench, const Sample& container, Contents& contents) {
  Json whole = EmptyReport();
  whole["sample"] = container.ToJson();
  for (size_t i = 0; i < contents.runnable.size(); ++i) {
    const Sample& sample = contents.runnable[i];
    const std::string name = ValidUtf8(sample.folder + sample.name);
    if (bench.context.request() == model::Request::kFinish) {
      report::MarkIncomplete(whole, name + " was not run, since the job was finished on request");
      continue;
    }
    bench.context.progress(Cat("member ", i + 1, " of ", contents.runnable.size(), ": ", name));
    const std::string folder = Cat("members/", i + 1);
    const Path output = bench.context.output / folder;
    std::vector<Doubt> doubts;
    Json member = TRY(Detonate(bench, sample, output, doubts));
    member["sample"]["path"] = name;
    member["container"] = container.ToJson();
    TRY(PublishPart(member, doubts, bench.context.output, folder));
    LiftFindings(whole, member, name);
    LiftDoubt(contents.doubts, member, name);
    whole["environment"] = member["environment"];
    whole["members"].push_back(std::move(member));
  }
  return whole;
}

}  // namespace

Expected<Json> DetonateContainer(Bench& bench, const Sample& container) {
  const Unpacked unpacked = TRY(Unpack(bench.context, container, bench.options));
  if (unpacked.finished_early) {
    Json report = EmptyReport();
    report["sample"] = container.ToJson();
    report::MarkIncomplete(report, "nothing was run, since the job was finished on request");
    Judge(report, {});
    return report;
  }
  Contents contents = TRY(Sort(unpacked));
  if (contents.runnable.empty()) return NothingToRun(contents);
  const Sample& first = contents.runnable[0];
  const bool single = contents.runnable.size() == 1;
  Json report = TRY(single ? Detonate(bench, first, bench.context.output, contents.doubts)
                           : DetonateEach(bench, container, contents));
  if (single) {
    report["sample"]["path"] = ValidUtf8(first.folder + first.name);
    report["container"] = container.ToJson();
  }
  report["not_run"] = contents.skipped;
  for (const std::string& problem : contents.problems) report::MarkIncomplete(report, problem);
  Judge(report, contents.doubts);
  return report;
}

}  // namespace blastcell::detonate

#include "jobs/detonate/container.h"

#include <set>

#include "base/text.h"
#include "jobs/detonate/judge/lift.h"
#include "jobs/detonate/parts.h"
#include "jobs/detonate/tiers.h"
#include "jobs/detonate/unpack.h"

namespace blastcell::detonate {
namespace {

struct Contents {
  std::vector<Sample> runnable;
  std::vector<SkippedMember> skipped;
  std::vector<Doubt> doubts;
  std::vector<std::string> problems;
};

// Empty for a member that is to be run.
std::string WhyNotRun(const Sample& member, size_t runs) {
  if (!member.identity.refusal.empty()) return member.identity.refusal;
  if (member.IsContainer()) return "an archive that was not opened";
  return runs == kMaxMembers ? Cat("past the limit of ", kMaxMembers, " runs") : "";
}

Expected<Contents> ExamineMembers(const Unpacked& unpacked) {
  Contents contents{.problems = unpacked.problems};
  std::set<std::string> seen;
  for (const Companion& file : unpacked.files) {
    if (!seen.insert(file.sha256).second) continue;
    Sample sample = TRY(Sample::Examine(file.path, FileName(file.guest_path)));
    const std::string refusal = WhyNotRun(sample, contents.runnable.size());
    if (refusal.empty()) {
      sample.folder = file.guest_path.substr(0, file.guest_path.rfind('/') + 1);
      sample.companions = unpacked.files;
      contents.runnable.push_back(std::move(sample));
      continue;
    }
    contents.skipped.push_back({ValidUtf8(file.guest_path), file.sha256, ValidUtf8(refusal)});
    // Text and data are what a program comes with. Anything else that cannot run may be the
    // payload.
    if (!sample.identity.inert && contents.doubts.size() < kMaxMembers) {
      contents.doubts.push_back({Cat(file.guest_path, " was not run: it is ", refusal),
                                 "examine the members that were not run on their own"});
    }
  }
  return contents;
}

Failure NothingToRun(const Contents& contents) {
  std::vector<std::string> reasons = contents.problems;
  for (const SkippedMember& member : contents.skipped) {
    if (reasons.size() < 5) reasons.push_back(Cat(member.path, " is ", member.reason));
  }
  return Fail(Fault::kBadInput, "it holds nothing to run", reasons.empty() ? "" : ": ",
              Printable(Join(reasons, "; ")));
}

std::string PathInArchive(const Sample& member) { return ValidUtf8(member.folder + member.name); }

Expected<Report> DetonateMember(JobSetup& job, const Sample& container, const Sample& member,
                                const Path& output, std::vector<Doubt>& doubts) {
  Report report = TRY(Detonate(job, member, output, doubts));
  report.sample.path = PathInArchive(member);
  report.container = container.Info();
  for (Ioc& ioc : report.iocs) ioc.member = report.sample.path;
  return report;
}

Expected<Report> DetonateEach(JobSetup& job, const Sample& container, Contents& contents) {
  Report whole = Report::Of(container.Info());
  std::vector<Report> members;
  for (size_t i = 0; i < contents.runnable.size(); ++i) {
    const Sample& sample = contents.runnable[i];
    const std::string name = PathInArchive(sample);
    if (job.context.request() == model::Request::kFinish) {
      whole.MarkIncomplete(name + " was not run, since the job was finished on request");
      continue;
    }
    job.context.Tell({.text = Cat("member ", i + 1, " of ", contents.runnable.size(), ": ", name),
                      .number = i + 1,
                      .total = contents.runnable.size()});
    const std::string folder = Cat(kMembersFolder, '/', i + 1);
    std::vector<Doubt> doubts;
    Report member =
        TRY(DetonateMember(job, container, sample, job.context.output / folder, doubts));
    TRY(PublishPart(member, doubts, job.context.output, folder));
    LiftFindings(whole, member, name);
    LiftDoubt(contents.doubts, member, name);
    whole.environment = member.environment;
    members.push_back(std::move(member));
  }
  if (!members.empty()) whole.members = std::move(members);
  return whole;
}

}  // namespace

Expected<Report> DetonateContainer(JobSetup& job, const Sample& container) {
  const Unpacked unpacked = TRY(Unpack(job.context, container, job.settings.passwords));
  if (unpacked.finished_early) {
    Report report = Report::Of(container.Info());
    report.MarkIncomplete("nothing was run, since the job was finished on request");
    report.SetVerdict({});
    return report;
  }
  Contents contents = TRY(ExamineMembers(unpacked));
  if (contents.runnable.empty()) return NothingToRun(contents);
  Report report =
      TRY(contents.runnable.size() == 1 ? DetonateMember(job, container, contents.runnable[0],
                                                         job.context.output, contents.doubts)
                                        : DetonateEach(job, container, contents));
  report.not_run = contents.skipped;
  for (const std::string& problem : contents.problems) report.MarkIncomplete(problem);
  report.SetVerdict(contents.doubts);
  return report;
}

}  // namespace blastcell::detonate

#include "jobs/detonate/analysis.h"

#include <fcntl.h>

#include <set>

#include "base/text.h"
#include "jobs/detonate/judge/documents.h"
#include "jobs/detonate/judge/lift.h"
#include "jobs/detonate/parts.h"
#include "jobs/detonate/reruns.h"
#include "jobs/detonate/unpack.h"

namespace blastcell::detonate {
namespace {

std::string PathInArchive(const Sample& member) { return ValidUtf8(member.folder + member.name); }

Draft WithoutARun(const Sample& sample) {
  Draft draft{Report::Of(sample.Info())};
  draft.report.static_ = sample.facts;
  return draft;
}

void ScanFile(JobSetup& job, const Sample& sample, const std::string& what, Report& report) {
  if (job.yara)
    job.yara->Scan(OpenFile(sample.path, O_RDONLY), {what, sample.folder + sample.name}, report);
}

Expected<Draft> RunAndScan(JobSetup& job, const Sample& sample, const Path& output) {
  Draft draft = TRY(Detonate(job, sample, output));
  draft.report.static_ = sample.facts;
  ScanFile(job, sample, "the sample", draft.report);
  return draft;
}

// A file that cannot run. Data of an unknown kind is usual beside a program. Alone, or as an
// attachment, it may be the payload.
void AddSkipped(const Sample& file, const std::string& why, bool serves_a_program, Draft& draft) {
  const std::string path = PathInArchive(file);
  const NotRun part{path, why, path, file.sha256};
  const Content content = file.identity.content;
  if (content == Content::kPassive || (content == Content::kUnknown && serves_a_program)) {
    return draft.report.AddNotRun(part);
  }
  draft.LeaveOut(part, "examine what was not run by other means");
}

class Container {
 public:
  Container(JobSetup& job, const Sample& sample, const Path& output, Unpacked unpacked)
      : job_(job), sample_(sample), output_(output), unpacked_(std::move(unpacked)) {}

  Expected<Draft> Analyse() {
    TRY(SortMembers());
    Draft draft = WithoutARun(sample_);
    if (runnable_.size() == 1) draft = TRY(RunMember(runnable_[0], output_));
    if (runnable_.size() > 1) TRY(RunEachMember(draft));
    Report& report = draft.report;
    if (report.sample.sha256 == sample_.sha256 && unpacked_.types.contains(sample_.sha256)) {
      report.sample.type = unpacked_.types[sample_.sha256];
    }
    if (runnable_.size() != 1 || runnable_[0].sha256 != sample_.sha256) {
      ScanFile(job_, sample_, runnable_.size() == 1 ? ValidUtf8(sample_.name) : "the sample",
               report);
    }
    const bool has_mail =
        std::ranges::count(unpacked_.documents, SampleType::kEml, &Document::type) > 0;
    for (const auto& [member, why] : skipped_) {
      ScanFile(job_, member, PathInArchive(member), report);
      if (!why.empty()) AddSkipped(member, why, !runnable_.empty() && !has_mail, draft);
    }
    if (job_.yara) ScanInnerFiles(report);
    const bool links_count =
        runnable_.empty() || has_mail || unpacked_.types.contains(sample_.sha256);
    AddDocuments(std::move(unpacked_.documents), links_count, draft);
    for (const std::string& problem : unpacked_.problems) report.MarkIncomplete(problem);
    return draft;
  }

 private:
  // The guest lists each document's file in the order in which it reads them.
  std::set<std::string> DocumentsToOpen() {
    std::set<std::string> hashes;
    auto document = unpacked_.documents.begin();
    for (const Companion& file : unpacked_.files) {
      const auto type = unpacked_.types.find(file.sha256);
      if (type == unpacked_.types.end() || !IsDocument(type->second) ||
          document == unpacked_.documents.end())
        continue;
      if (HasMacrosToRun(*document++)) hashes.insert(file.sha256);
    }
    return hashes;
  }

  Status SortMembers() {
    const std::set<std::string> to_open = DocumentsToOpen();
    std::set<std::string> seen;
    for (const Companion& file : unpacked_.files) {
      if (!seen.insert(file.sha256).second) continue;
      Sample member = TRY(Sample::Examine(file.path, FileName(file.guest_path)));
      member.folder = file.guest_path.substr(0, file.guest_path.rfind('/') + 1);
      const bool was_read = unpacked_.types.contains(file.sha256);
      if (was_read) member.identity = {unpacked_.types[file.sha256]};
      const SampleType type = member.identity.type;
      const bool can_run = IsRunnable(type) || to_open.contains(file.sha256);
      if (can_run && runnable_.size() < kMaxMembers) {
        member.dependencies = sample_.dependencies;
        std::ranges::copy_if(
            unpacked_.files, std::back_inserter(member.companions),
            [&](const Companion& other) { return other.sha256 != sample_.sha256; });
        runnable_.push_back(std::move(member));
      } else if (file.sha256 != sample_.sha256) {
        std::string why = can_run    ? Cat("it is past the limit of ", kMaxMembers, " runs")
                          : was_read ? ""
                          : IsArchive(type) || IsDocument(type)
                              ? "it was not opened"
                              : "it is " + member.identity.description;
        member.runnable.Reset();
        skipped_.emplace_back(std::move(member), std::move(why));
      }
    }
    return {};
  }

  Expected<Draft> RunMember(const Sample& member, const Path& output) {
    Draft draft = TRY(RunAndScan(job_, member, output));
    if (member.sha256 == sample_.sha256) return draft;
    Report& report = draft.report;
    report.sample.path = PathInArchive(member);
    report.container = sample_.Info();
    for (Ioc& ioc : report.iocs) ioc.member = report.sample.path;
    return draft;
  }

  Status RunEachMember(Draft& whole) {
    std::vector<Report> members;
    for (size_t i = 0; i < runnable_.size(); ++i) {
      const std::string name = PathInArchive(runnable_[i]);
      if (job_.context.request() == model::Request::kFinish) {
        whole.report.MarkIncomplete(name + " was not run, since the job was finished on request");
        whole.report.AddNotRun(
            {name, "the job was finished on request", name, runnable_[i].sha256});
        continue;
      }
      job_.context.Tell({.text = Cat("member ", i + 1, " of ", runnable_.size(), ": ", name),
                         .number = i + 1,
                         .total = runnable_.size()});
      const std::string folder = Cat(kMembersFolder, '/', i + 1);
      Draft member = TRY(RunMember(runnable_[i], output_ / folder));
      member.report.sample.path = name;
      TRY(PublishPart(member.report, member.doubts, output_, folder));
      LiftFindings(whole.report, member.report, name);
      LiftDoubt(whole.doubts, member.report, name);
      if (member.report.environment.timeout_ms)
        whole.report.environment = member.report.environment;
      members.push_back(std::move(member.report));
    }
    if (!members.empty()) whole.report.members = std::move(members);
    return {};
  }

  void ScanInnerFiles(Report& report) {
    uint64_t offset = 0;
    for (const InnerFile& file : unpacked_.inner_files) {
      std::string bytes(std::min(file.size, kMaxSampleBytes), '\0');
      const Status read = ReadAt(unpacked_.inner_bytes.get(), bytes, offset);
      job_.yara->Scan(read.and_then([&] { return MemoryFile(bytes); }),
                      {ValidUtf8(file.path), file.path}, report);
      if (!read) return;
      offset += bytes.size();
    }
  }

  JobSetup& job_;
  const Sample& sample_;
  const Path& output_;
  Unpacked unpacked_;
  std::vector<Sample> runnable_;
  std::vector<std::pair<Sample, std::string>> skipped_;  // With why, unless it is a document.
};

Expected<Draft> AnalyseByType(JobSetup& job, const Sample& sample, const Path& output) {
  const SampleType type = sample.identity.type;
  if (IsRunnable(type)) return RunAndScan(job, sample, output);
  if (IsArchive(type) || IsDocument(type)) {
    Unpacked unpacked =
        TRY(Unpack(job.context, sample, job.settings.passwords, job.yara.has_value()));
    return Container(job, sample, output, std::move(unpacked)).Analyse();
  }
  Draft draft = WithoutARun(sample);
  ScanFile(job, sample, "the sample", draft.report);
  AddSkipped(sample, "it is " + sample.identity.description, false, draft);
  return draft;
}

}  // namespace

Expected<Draft> Analyse(JobSetup& job, const Sample& sample, const Path& output) {
  TRY(MakeFolders(output));
  Draft draft = TRY(AnalyseByType(job, sample, output));
  std::vector<Ioc>& iocs = draft.report.iocs;
  if (!draft.report.container && std::ranges::count(iocs, sample.sha256, &Ioc::value) == 0) {
    iocs.insert(iocs.begin(), {IocType::kSha256, sample.sha256, "the sample", true});
  }
  model::SortBySeverity(draft.report.signatures);
  return draft;
}

}  // namespace blastcell::detonate

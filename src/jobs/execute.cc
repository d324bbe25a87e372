#include "jobs/execute.h"

#include <set>

#include "base/text.h"
#include "codec/codec.h"
#include "engine/templates/base.h"
#include "jobs/reuse.h"

namespace blastcell::jobs {

Status RequireKvm(sandbox::Lab& lab, const Progress& progress) {
  const sandbox::Platform platform = TRY(templates::ChoosePlatform(lab, progress));
  if (platform.hardware_isolation) return {};
  return Fail(Fault::kConflict, "KVM is required, but guests here run on ", platform.backend,
              platform.reasons.empty() ? "" : ": ", Join(platform.reasons, "; "));
}

Assignment AssignmentIn(const Folder& folder, std::string id,
                        std::function<void(const model::ProgressEvent&)> listener,
                        std::function<Request()> request) {
  return {.id = std::move(id),
          .inputs = folder.inputs(),
          .work = folder.work(),
          .output = folder.staged(),
          .listener = std::move(listener),
          .request = std::move(request)};
}

Expected<Completion> Execute(const Kinds& kinds, const Record& record, const Folder& folder,
                             Context& context) try {
  const Kind* kind = TRY(FindKind(kinds, record.kind));
  TRY(folder.BeginRun());
  if (record.require_kvm.value_or(false)) TRY(RequireKvm(context.lab, context.progress));
  const auto guests = context.lab.BeginJob(context.id, record.owner);
  const ReportPtr report = TRY(kind->run(record.StoredOptions(), context));
  if (const std::set<std::string> visitors = guests->visitors(); !visitors.empty()) {
    const std::string problem = Cat("a guest of this job was entered or changed while it ran, by ",
                                    Join({visitors.begin(), visitors.end()}, ", "));
    TRY(MarkDisturbed(*report, problem, context.output));
  }
  TRY(context.CheckCancelled());
  report->envelope().job = context.id;
  if (const std::string sarif = report->Sarif(); !sarif.empty()) {
    TRY(WriteFile(context.output / kSarifFile, sarif));
  }
  TRY(folder.Commit(codec::Encode(report->view(), 2) + "\n", report->Html()));
  return Completion{report->envelope().status, report->Summarize()};
} catch (const std::exception& error) {
  return Fail(Fault::kLab, "internal error: ", error.what());
}

void MarkDone(Record& record, const Completion& completion, Request request,
              const sandbox::LabSettings& settings) {
  const Digest& digest = completion.digest;
  record.MarkEnded(JobState::kDone);
  record.status = completion.status;
  record.verdict = digest.verdict;
  record.sha256 = digest.sha256;
  if (!digest.terms.empty()) record.terms = digest.terms;
  if (digest.outcomes) {
    auto& counts = record.outcomes.emplace();
    for (const std::string& word : *digest.outcomes) ++counts[word];
  }
  std::set<std::string> generations(digest.generations.begin(), digest.generations.end());
  generations.erase("");
  record.generations.emplace(generations.begin(), generations.end());
  if (request == Request::kFinish) record.finished_early = true;
  if (record.run_key) record.lab = LabStamp(settings);
}

Status MarkDisturbed(AnyReport& report, const std::string& problem, const Path& output) {
  if (auto& replay = report.envelope().replay) {
    replay->same = false;  // Whatever it matched, it was not the same run.
    replay->only_now.push_back(problem);
  }
  TRY(report.Disturb(problem, output));
  report.envelope().MarkIncomplete(problem);
  return {};
}

}  // namespace blastcell::jobs

#include "jobs/runner.h"

#include "base/hash.h"
#include "base/text.h"
#include "engine/sandbox/manifest.h"
#include "jobs/reuse.h"
#include "jobs/search.h"

namespace blastcell::jobs {
namespace {

Record NewRecord(const model::Submission& submission, const std::string& owner) {
  Record record;
  record.id = NewId("job");
  record.kind = submission.kind;
  record.label = submission.label;
  record.owner = owner;
  record.priority = submission.priority;
  record.metadata = submission.metadata;
  record.options = submission.options;
  record.created_at = FormatTime(WallMillis());
  record.group = submission.group;
  record.group_limit = submission.group_limit;
  record.require_kvm = submission.require_kvm;
  record.fingerprint = submission.fingerprint;
  record.AddClaim(submission.group.value_or(""));
  return record;
}

}  // namespace

Expected<Record> Runner::Submit(const model::Submission& submission, const std::string& owner,
                                TempFolder inputs) {
  const Kind* kind = TRY(FindKind(kinds_, submission.kind));
  Record record = NewRecord(submission, owner);
  if (std::string key = TRY(RunKeyOf(*kind, submission, inputs.path(), store_)); !key.empty()) {
    record.run_key = std::move(key);
    if (std::optional<Record> twin = TRY(FindTwin(*kind, record))) {
      twin->reused = true;
      return std::move(*twin);
    }
  }
  TRY(kind->check(submission.options, inputs.path()));
  if (load().queued >= kMaxQueued) return Fail(Fault::kBusy, kMaxQueued, " jobs already wait");
  if (before_accepting_) TRY(before_accepting_(record.id));
  return Accept(std::move(record), std::move(inputs));
}

// An earlier job with the same key, which is the same owner's and under way, or still holds.
Expected<std::optional<Record>> Runner::FindTwin(const Kind& kind, const Record& wanted) {
  const std::vector<std::string> labs = TRY(LabStamps());
  const store::Query same_run{
      .field = "run_key", .value = wanted.run_key.value_or(""), .newest_first = true, .limit = 100};
  for (Record& twin : TRY(List(same_run))) {
    if (!twin.ended()) {
      if (twin.owner != wanted.owner) continue;  // Its owner may cancel it, or end it early.
      if (TRY(Share(twin.id, wanted.group.value_or("")))) return std::move(twin);
      twin = Describe(twin.id).value_or(twin);
    }
    if (StillHolds(kind, twin, store_, labs)) return std::move(twin);
  }
  return std::nullopt;
}

// Nothing if it is deleted or damaged.
Expected<std::optional<Record>> Runner::IfReadable(const std::string& id) {
  Expected<Record> record = Describe(id);
  if (record) return std::move(*record);
  const Fault fault = record.error().fault;
  if (fault == Fault::kNotFound || fault == Fault::kConflict) return std::nullopt;
  return Failure(record.error());
}

Expected<std::vector<Record>> Runner::Search(const Filter& filter) {
  Finder* index = TRY(finder());
  std::vector<Record> records;
  for (const std::string& id : TRY(index->Find(filter))) {
    if (auto record = TRY(IfReadable(id))) records.push_back(std::move(*record));
  }
  return records;
}

Expected<std::vector<std::pair<Record, int>>> Runner::Similar(const std::string& id) {
  const ReportPtr report = TRY(ReadReport(TRY(Describe(id))));
  Finder* index = TRY(finder());
  std::vector<std::pair<Record, int>> similar;
  for (const auto& [other, distance] : TRY(index->FindSimilar(id, *report))) {
    if (auto record = TRY(IfReadable(other))) similar.emplace_back(std::move(*record), distance);
  }
  return similar;
}

Status Runner::AskForBranch(const std::string& id, const BranchRequest& request,
                            const std::function<Status(const Record&)>& check) {
  TRY(Amend(id, [&](Record& record) -> Status {
    auto& requests = record.branch_requests;
    if (requests && std::ranges::count(*requests, request.id, &BranchRequest::id) > 0) return {};
    if (record.state != JobState::kRunning) {
      return Fail(Fault::kConflict, "job ", id, " is not running: it is ",
                  codec::WordFor(record.state));
    }
    TRY(check(record));
    (requests ? *requests : requests.emplace()).push_back(request);
    return {};
  }));
  return {};
}

Expected<Record> Runner::Review(const std::string& id, const model::ReviewChange& change,
                                const std::string& by) {
  const model::Authorship author{by, FormatTime(WallMillis())};
  return Amend(id, [&, note_id = NewId("note")](Record& record) -> Status {
    if (!record.ended()) return Fail(Fault::kConflict, "job ", id, " has not ended");
    if (change.verdict && !record.verdict) {
      return Fail(Fault::kBadInput, "only a detonation with a report takes a verdict");
    }
    return (record.review ? *record.review : record.review.emplace())
        .Apply(change, author, note_id);
  });
}

Status Runner::Remove(const std::string& id) {
  const Expected<Record> record = Describe(id);
  if (!record && record.error().fault != Fault::kConflict) return Failure(record.error());
  if (record && !record->ended()) {
    return Fail(Fault::kConflict, "job ", id, " has not ended; cancel it first");
  }
  return Forget(id);
}

Expected<ReportPtr> Runner::ReadReport(const model::Job& job) {
  const Kind* kind = TRY(FindKind(kinds_, job.kind));
  const Fd file = TRY(OpenEvidence(job.id, kReportFile));
  return ReadReportFile(*kind, file);
}

Expected<std::vector<std::string>> Runner::AllGenerations() {
  const store::Query of_templates{.field = "keeper",
                                  .value = std::string(NameOf(sandbox::KeptFor::kTemplate))};
  std::vector<std::string> ids;
  for (const auto& manifest : TRY(store::ReadAll<sandbox::Manifest>(store_, of_templates))) {
    ids.push_back(manifest.id);
  }
  return ids;
}

Failure Runner::NoSuchJob(const std::string& id) {
  return Fail(Fault::kNotFound, "no job '", Printable(id.substr(0, 100)), "'");
}

Status Runner::CheckRequest(const model::Job& job, model::Request request) {
  if (job.ended()) return Fail(Fault::kConflict, "job ", job.id, " has already ended");
  if (request == model::Request::kFinish && job.state != JobState::kRunning) {
    return Fail(Fault::kConflict, "job ", job.id, " has not begun; cancel it instead");
  }
  return {};
}

Status Runner::CheckHasReport(const model::Job& job) {
  if (job.state == JobState::kDone) return {};
  return Fail(Fault::kConflict, "job ", job.id, " has no report: it is ",
              codec::WordFor(job.state));
}

}  // namespace blastcell::jobs

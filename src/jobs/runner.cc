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

Expected<std::vector<Record>> Runner::Search(const Filter& filter) {
  Finder* index = TRY(finder());
  std::vector<Record> records;
  for (const std::string& id : TRY(index->Find(filter))) {
    Expected<Record> record = Describe(id);
    if (record) {
      records.push_back(std::move(*record));
    } else if (const Fault fault = record.error().fault;
               fault != Fault::kNotFound && fault != Fault::kConflict) {  // Deleted, or damaged.
      return Failure(record.error());
    }
  }
  return records;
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

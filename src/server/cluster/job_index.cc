#include "server/cluster/job_index.h"

namespace blastcell::cluster {
namespace {

struct CopiedRevision {
  uint64_t revision = 0;
};
BOOST_DESCRIBE_STRUCT(CopiedRevision, (), (revision))

struct CopiedJob : jobs::Record, CopiedRevision {};
BOOST_DESCRIBE_STRUCT(CopiedJob, (jobs::Record, CopiedRevision), ())

// Without what no search looks at. A damaged record has no copy.
store::Change CopyOf(const Records::Entry& entry) {
  const Expected<Stored<jobs::Record>> job = Records::Typed<jobs::Record>(entry);
  if (!job || !job->value) return {jobs::Record::kKind, entry.id, ""};
  CopiedJob copy{*job->value, {entry.revision}};
  copy.options.reset();
  copy.log.reset();
  copy.events.reset();
  return store::ChangeOf(entry.id, copy);
}

}  // namespace

Status JobIndex::Open() {
  auto copies = TRY(store::OpenSqlite(file_));
  TRY(store::ForEachRecordIn(file_, [&](const store::Change& copy) {
    const auto copied = codec::Decode<CopiedRevision>(copy.body, "job", codec::Unknown::kSkip);
    revisions_[copy.id] = copied ? copied->revision : 0;
    return Status();
  }));
  copies_ = std::move(copies);
  finder_.emplace(*copies_->index(), kinds_, open_report_).IndexInBackground([] { return true; });
  return {};
}

Expected<jobs::Finder*> JobIndex::Refresh() {
  const std::lock_guard lock(mutex_);
  const bool is_new = !copies_;
  if (is_new) TRY(Open());
  std::pair<uint64_t, size_t> latest;
  const auto count = [&](const Records::Entry& job) {
    latest = {std::max(latest.first, job.revision), latest.second + 1};
    return true;
  };
  TRY(fleet_.records.ScanEntries(jobs::Record::kKind, count));
  if (!is_new && latest == copied_) return &*finder_;

  latest = {};
  std::map<std::string, uint64_t> revisions;
  std::vector<store::Change> changes;
  TRY(fleet_.records.ScanEntries(jobs::Record::kKind, [&](const Records::Entry& job) {
    revisions[job.id] = job.revision;
    if (const auto old = revisions_.find(job.id);
        old == revisions_.end() || old->second != job.revision) {
      changes.push_back(CopyOf(job));
    }
    return count(job);
  }));
  for (const auto& [id, revision] : revisions_) {
    if (!revisions.contains(id)) changes.push_back({jobs::Record::kKind, id, ""});
  }
  TRY(copies_->Commit(changes));
  revisions_ = std::move(revisions);
  copied_ = latest;
  return &*finder_;
}

}  // namespace blastcell::cluster

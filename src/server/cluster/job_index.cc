#include "server/cluster/job_index.h"

#include "server/cluster/job_records.h"

namespace blastcell::cluster {

Status JobIndex::Open() {
  auto copies = TRY(store::OpenSqlite(file_));
  TRY(store::ForEachRecordIn(file_, [&](const store::Change& copy) {
    revisions_[copy.id] = Integer(store::Decode(copy).value_or(Json()), "revision");
    return Status();
  }));
  copies_ = std::move(copies);
  finder_.emplace(*copies_->index(), open_report_).IndexInBackground([] { return true; });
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
  TRY(fleet_.records.Scan(kJobKind, count));
  if (!is_new && latest == copied_) return &*finder_;

  latest = {};
  std::map<std::string, uint64_t> revisions;
  std::vector<store::Change> changes;
  TRY(fleet_.records.Scan(kJobKind, [&](const Records::Entry& job) {
    revisions[job.id] = job.revision;
    if (const auto old = revisions_.find(job.id);
        old == revisions_.end() || old->second != job.revision) {
      Json copy = job.body;
      for (const char* name : {"options", "log", "cluster"}) copy.erase(name);
      copy["revision"] = job.revision;
      changes.push_back({kJobKind, job.id, Dump(copy)});
    }
    return count(job);
  }));
  for (const auto& [id, revision] : revisions_) {
    if (!revisions.contains(id)) changes.push_back({kJobKind, id, ""});
  }
  TRY(copies_->Commit(changes));
  revisions_ = std::move(revisions);
  copied_ = latest;
  return &*finder_;
}

}  // namespace blastcell::cluster

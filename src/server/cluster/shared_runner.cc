#include "server/cluster/shared_runner.h"

#include <unistd.h>

#include "base/text.h"
#include "jobs/record.h"
#include "jobs/reuse.h"
#include "server/cluster/job_index.h"
#include "server/cluster/job_records.h"
#include "server/cluster/trees.h"

namespace blastcell::cluster {
namespace {

using model::Request;

Failure Missing(const std::string& id) {
  return Fail(Fault::kNotFound, "no job '", Printable(id.substr(0, 100)), "'");
}

std::string WhyWaiting(const Json& job, const std::vector<Json>& workers) {
  int64_t slots = 0;
  int64_t used = 0;
  for (const Json& worker : workers) {
    if (Text(worker, "state") != "ready") continue;
    if (Flag(job, "require_kvm") && !Flag(worker, "hardware_isolation")) continue;
    slots += Integer(worker, "slots");
    used += std::ssize(Member(worker, "jobs"));
  }
  if (slots == 0) return Cat("no worker", Flag(job, "require_kvm") ? " with KVM" : "", " is ready");
  if (used >= slots) return Cat("all ", slots, " job slots are in use");
  if (const int64_t limit = Integer(job, "group_limit"); limit > 0) {
    return Cat("its batch runs ", limit, " at a time");
  }
  return "no worker has taken it yet";
}

class ClusterRunner final : public jobs::Runner {
 public:
  ClusterRunner(Fleet& fleet, std::vector<jobs::Kind> kinds, Path scratch)
      : fleet_(fleet), kinds_(std::move(kinds)), scratch_(std::move(scratch)) {}

  Expected<Json> Submit(const Json& request, TempFolder inputs) override {
    const jobs::Kind* kind = TRY(jobs::FindKind(kinds_, Text(request, "kind")));
    const std::string run_key = TRY(jobs::RunKeyOf(*kind, request, inputs.path(), fleet_.store));
    if (!run_key.empty()) {
      std::vector<std::string> labs;
      for (const Json& worker : TRY(fleet_.LiveWorkers())) labs.push_back(Text(worker, "lab"));
      Json twin = TRY(jobs::FindTwin(*this, fleet_.store, request, run_key, labs));
      if (!twin.is_null()) return twin;
    }
    Json record = TRY(jobs::NewRecord(*kind, request, inputs.path(), run_key));
    const std::string id = Text(record, "id");
    if (load().queued >= kMaxQueued) return Fail(Fault::kBusy, kMaxQueued, " jobs already wait");
    {
      const LeasePtr writing = TRY(fleet_.gate.EnterToWrite());
      const Blob tree = TRY(PutTree(fleet_.chunks, inputs.path()));
      record["cluster"]["inputs"] = ToJson(tree);
      TRY(WriteGate::Check(*writing));
      TRY(fleet_.records.Swap(kJobKind, {id}, record));
    }
    // The record is what accepts it. Housekeeping posts a ticket that is missing.
    if (const Status posted = PostTicket(fleet_, record); !posted) Log(posted.error().message);
    record.erase("cluster");
    return record;
  }

  Expected<Json> Describe(const std::string& id) override {
    std::vector<Json> records(1);
    records[0] = TRY(Stored(id));
    TRY(Present(records));
    return std::move(records[0]);
  }

  Expected<std::vector<Json>> List(const store::Query& query) override {
    std::vector<Json> records = TRY(fleet_.store.List(kJobKind, query));
    TRY(Present(records));
    return records;
  }

  Expected<std::vector<Json>> Search(const jobs::Filter& filter) override {
    return jobs::SearchWith(*TRY(index_.Refresh()), *this, filter);
  }

  // `from` is twice a sequence number of the log, plus one once the wait has been explained.
  Expected<jobs::News> Watch(const std::string& id, uint64_t& from, Deadline deadline) override {
    if (!CheckName(id, "_")) return Missing(id);
    const Subscription changes = TRY(fleet_.nats.Subscribe(NewsSubject(fleet_.nats, id)));
    for (jobs::News news;;) {
      const Json record = TRY(Stored(id));
      news.ended = record.contains("finished_at");
      TRY(ReadLog(id, from, news.lines));
      if (news.ended && from < 2) news.lines = Texts(record, "log");
      if (news.ended || !news.lines.empty()) return news;
      if (changes.Next(std::chrono::duration_cast<Millis>(deadline - Now()))) continue;
      if (Text(record, "state") == "queued" && from % 2 == 0) {
        news.lines.push_back("waiting: " + WhyWaiting(record, TRY(fleet_.Workers())));
        ++from;
      }
      return news;
    }
  }

  Status Ask(const std::string& id, Request request) override {
    bool ours = false;
    const Json job = TRY(fleet_.records.Update(kJobKind, id, [&](Json& record) -> Status {
      if (record.is_null()) return Missing(id);
      if (ours && Text(record, "state") == "cancelled") return {};
      if (record.contains("finished_at")) {
        return Fail(Fault::kConflict, "job ", id, " has already ended");
      }
      ours = request == Request::kCancel;
      if (ours) {
        jobs::MarkEnded(record, "cancelled");
      } else if (Text(record, "state") == "running") {
        record["cluster"]["finish"] = true;
      } else {
        return Fail(Fault::kConflict, "job ", id, " has not begun; cancel it instead");
      }
      return {};
    }));
    Announce(job);
    return {};
  }

  Expected<bool> Share(const std::string& id, const std::string& group) override {
    bool shared = false;
    TRY(fleet_.records.Update(kJobKind, id, [&](Json& record) {
      shared = !record.is_null() && !record.contains("finished_at") &&
               !Flag(Member(record, "cluster"), "finish");
      if (shared) jobs::AddClaim(record, group);
      return Status();
    }));
    return shared;
  }

  Expected<size_t> CancelGroup(const std::string& group, const std::string& owner) override {
    std::vector<std::string> ids;
    const auto collect = [&](const Records::Entry& job) {
      if (jobs::IsClaimed(job.body, group, owner)) ids.push_back(job.id);
      return true;
    };
    // The last first, so that no waiting job takes a freed slot.
    TRY(fleet_.records.Scan(kJobKind, collect, /*newest_first=*/true));
    std::atomic<size_t> cancelled = 0;
    TRY(InParallel(ids.size(), [&](size_t n) -> Status {
      const Json job = TRY(fleet_.records.Update(kJobKind, ids[n], [&](Json& record) {
        if (jobs::IsClaimed(record, group, owner) && jobs::DropClaim(record, group)) {
          jobs::MarkEnded(record, "cancelled");
        }
        return Status();
      }));
      if (Text(job, "state") != "cancelled") return {};
      ++cancelled;
      Announce(job);
      return {};
    }));
    return cancelled.load();
  }

  Status Remove(const std::string& id) override {
    if (TRY(Stored(id)).contains("finished_at")) return fleet_.records.Delete(kJobKind, id);
    return Fail(Fault::kConflict, "job ", id, " has not ended; cancel it first");
  }

  Expected<std::vector<jobs::EvidenceFile>> Evidence(const std::string& id) override {
    std::vector<jobs::EvidenceFile> files;
    for (const TreeEntry& entry : TRY(Output(id))) {
      if (!entry.folder) files.push_back({entry.name, entry.size});
    }
    return files;
  }

  Expected<Fd> OpenEvidence(const std::string& id, const std::string& name) override {
    for (const TreeEntry& entry : TRY(Output(id))) {
      if (entry.folder || entry.name != name) continue;
      Fd file = TRY(UnnamedFile(scratch_));
      TRY(fleet_.chunks.Get(entry.blob(), SinkTo(file.get()), Chunks::Keep::kNo));
      lseek(file.get(), 0, SEEK_SET);
      return file;
    }
    return Fail(Fault::kNotFound, "the job has no file '", Printable(name), "'");
  }

  Expected<TempFolder> CopyInputs(const std::string& id) override {
    const Json record = TRY(Stored(id));
    TempFolder copy = TRY(TempFolder::Create(scratch_));
    TRY(GetTree(fleet_.chunks, BlobFrom(Member(Member(record, "cluster"), "inputs")), copy.path()));
    return copy;
  }

  Expected<std::vector<std::string>> Generations() override {
    std::vector<std::string> all;
    bool running = false;
    TRY(fleet_.records.Scan(kJobKind, [&](const Records::Entry& job) {
      std::ranges::move(Texts(job.body, "generations"), std::back_inserter(all));
      running = running || Text(job.body, "state") == "running";
      return true;
    }));
    if (!running) return all;
    // Nobody else knows which ones a running job has baked or found cached.
    for (const Json& manifest : TRY(fleet_.store.List("snapshot", {"keeper", "template"}))) {
      all.push_back(Text(manifest, "id"));
    }
    return all;
  }

  Load load() override {
    Load load;
    if (!fleet_.nats.connected()) return load;
    (void)fleet_.records.Scan(kJobKind, [&](const Records::Entry& job) {
      const std::string state = Text(job.body, "state");
      load.queued += state == "queued" ? 1 : 0;
      load.running += state == "running" ? 1 : 0;
      return true;
    });
    return load;
  }

  void Suspend() override {}

 private:
  void Announce(const Json& job) {
    const std::string id = Text(job, "id");
    fleet_.nats.Publish(NewsSubject(fleet_.nats, id), "");
    // A worker that misses this looks by itself soon.
    if (const std::string run = Text(Member(job, "cluster"), "run"); !run.empty()) {
      (void)fleet_.switchboard.Call(run, "look", {{"job", id}}, 1s);
    }
  }

  Expected<Json> Stored(const std::string& id) {
    Records::Entry entry = TRY(fleet_.records.Get(kJobKind, id));
    if (entry.body.is_null()) return Missing(id);
    return std::move(entry.body);
  }

  Status Present(std::vector<Json>& records) {
    std::optional<std::vector<Json>> workers;
    for (Json& record : records) {
      record.erase("cluster");
      if (Text(record, "state") == "queued") {
        if (!workers) workers = TRY(fleet_.Workers());
        record["waiting"] = WhyWaiting(record, *workers);
      } else if (Text(record, "state") == "running") {
        const Json which{{"last_by_subj", LogSubject(fleet_.nats, Text(record, "id"))}};
        const Nats::Stored last = TRY(fleet_.nats.Fetch(kLogStream, which));
        if (!last.data.empty()) record["progress"] = last.data;
      }
    }
    return {};
  }

  Status ReadLog(const std::string& id, uint64_t& from, std::vector<std::string>& lines) {
    for (;;) {
      const Json which{{"seq", from / 2 + 1}, {"next_by_subj", LogSubject(fleet_.nats, id)}};
      Nats::Stored line = TRY(fleet_.nats.Fetch(kLogStream, which));
      if (line.sequence == 0) return {};
      from = 2 * line.sequence;
      if (!line.data.empty()) lines.push_back(std::move(line.data));
    }
  }

  Expected<std::vector<TreeEntry>> Output(const std::string& id) {
    const Json record = TRY(Stored(id));
    if (const std::string state = Text(record, "state"); state != "done") {
      return Fail(Fault::kConflict, "job ", id, " has no report: it is ", state);
    }
    return ListTree(fleet_.chunks, BlobFrom(Member(Member(record, "cluster"), "output")));
  }

  Fleet& fleet_;
  const std::vector<jobs::Kind> kinds_;
  const Path scratch_;
  JobIndex index_{fleet_, scratch_.parent_path() / "index.db",
                  [this](const std::string& id) { return OpenEvidence(id, "report.json"); }};
};

}  // namespace

std::unique_ptr<jobs::Runner> SharedRunner(Fleet& fleet, std::vector<jobs::Kind> kinds,
                                           Path scratch) {
  return std::make_unique<ClusterRunner>(fleet, std::move(kinds), std::move(scratch));
}

}  // namespace blastcell::cluster

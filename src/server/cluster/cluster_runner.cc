#include "server/cluster/cluster_runner.h"

#include <unistd.h>

#include <algorithm>
#include "base/text.h"
#include "server/cluster/job_index.h"
#include "server/cluster/job_log.h"
#include "server/cluster/job_records.h"
#include "server/cluster/trees.h"

namespace blastcell::cluster {
namespace {

using jobs::JobState;

// As much of a job's record as a scan of all of them needs.
struct JobUsage {
  static constexpr const char* kKind = jobs::Record::kKind;

  JobState state = JobState::kQueued;
  std::optional<std::vector<std::string>> generations;
};
BOOST_DESCRIBE_STRUCT(JobUsage, (), (state, generations))

std::string WhyWaiting(const model::Job& job, const std::vector<WorkerRecord>& workers) {
  const bool needs_kvm = job.require_kvm.value_or(false);
  uint64_t slots = 0;
  uint64_t used = 0;
  for (const WorkerRecord& worker : workers) {
    if (worker.state != WorkerState::kReady) continue;
    if (needs_kvm && !worker.hardware_isolation.value_or(false)) continue;
    slots += worker.slots;
    used += worker.jobs.size();
  }
  if (slots == 0) return Cat("no worker", needs_kvm ? " with KVM" : "", " is ready");
  if (used >= slots) return Cat("all ", slots, " job slots are in use");
  if (const int64_t limit = job.group_limit.value_or(0); limit > 0) {
    return Cat("its batch runs ", limit, " at a time");
  }
  return "no worker has taken it yet";
}

class ClusterRunner final : public jobs::Runner {
 public:
  ClusterRunner(Fleet& fleet, jobs::Kinds kinds, Path scratch)
      : Runner(std::move(kinds), fleet.store), fleet_(fleet), scratch_(std::move(scratch)) {}

  Expected<jobs::Record> Describe(const std::string& id) override {
    const JobRecord stored = TRY(Read(id));
    std::vector<jobs::Record> records(1, stored);
    TRY(AddPresentState(records));
    return std::move(records[0]);
  }

  Expected<std::vector<jobs::Record>> List(const store::Query& query) override {
    std::vector<jobs::Record> records = TRY(store::ReadAll<jobs::Record>(fleet_.store, query));
    TRY(AddPresentState(records));
    return records;
  }

  // `from` is twice a sequence number of the log, plus one once the wait has been explained.
  Expected<jobs::News> Watch(const std::string& id, uint64_t& from, Deadline deadline) override {
    if (!CheckName(id, "_")) return NoSuchJob(id);
    const Subscription changes = TRY(fleet_.nats.Subscribe(NewsSubject(fleet_.nats, id)));
    for (jobs::News news;;) {
      const JobRecord record = TRY(Read(id));
      news.ended = record.ended();
      uint64_t last = from / 2;
      news.events = TRY(EventsAfter(fleet_.nats, id, last));
      if (last != from / 2) from = 2 * last;
      if (news.ended && from < 2) news.events = record.StoredEvents();
      if (news.ended || !news.events.empty()) return news;
      if (changes.Next(std::chrono::duration_cast<Millis>(deadline - Now()))) continue;
      if (record.state == JobState::kQueued && from % 2 == 0) {
        const std::vector<WorkerRecord> workers = TRY(fleet_.Workers());
        news.events.push_back({model::ProgressKind::kWaiting, WhyWaiting(record, workers)});
        ++from;
      }
      return news;
    }
  }

  Status Ask(const std::string& id, model::Request request) override {
    bool ours = false;
    const auto ask = [&](std::optional<JobRecord>& record) -> Status {
      if (!record) return NoSuchJob(id);
      if (ours && record->state == JobState::kCancelled) return {};
      TRY(CheckRequest(*record, request));
      ours = request == model::Request::kCancel;
      if (ours) {
        record->MarkEnded(JobState::kCancelled);
      } else {
        record->cluster.finish = true;
      }
      return {};
    };
    if (const auto job = TRY(fleet_.records.Update<JobRecord>(id, ask))) Announce(*job);
    return {};
  }

  Expected<bool> Share(const std::string& id, const std::string& group) override {
    bool shared = false;
    TRY(fleet_.records.Update<JobRecord>(id, [&](std::optional<JobRecord>& record) {
      shared = record && !record->ended() && !record->cluster.finish;
      if (shared) record->AddClaim(group);
      return Status();
    }));
    return shared;
  }

  Expected<size_t> CancelGroup(const std::string& group, const std::string& owner) override {
    std::vector<std::string> ids;
    const auto collect = [&](const Stored<jobs::Record>& job) {
      if (job.value->IsClaimed(group, owner)) ids.push_back(job.id);
      return true;
    };
    // The last first, so that no waiting job takes a freed slot.
    TRY(fleet_.records.Scan<jobs::Record>(collect, {.newest_first = true}));
    const auto let_go = [&](std::optional<JobRecord>& record) {
      if (record && record->IsClaimed(group, owner) && record->DropClaim(group)) {
        record->MarkEnded(JobState::kCancelled);
      }
      return Status();
    };
    std::atomic<size_t> cancelled = 0;
    TRY(InParallel(ids.size(), [&](size_t n) -> Status {
      const auto job = TRY(fleet_.records.Update<JobRecord>(ids[n], let_go));
      if (!job || job->state != JobState::kCancelled) return {};
      ++cancelled;
      Announce(*job);
      return {};
    }));
    return cancelled.load();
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
    const JobRecord record = TRY(Read(id));
    TempFolder copy = TRY(TempFolder::Create(scratch_));
    TRY(GetTree(fleet_.chunks, record.cluster.inputs, copy.path()));
    return copy;
  }

  Expected<std::vector<std::string>> Generations() override {
    std::vector<std::string> used;
    bool running = false;
    const auto note = [&](const Stored<JobUsage>& job) {
      const JobUsage& usage = *job.value;
      if (usage.generations) std::ranges::copy(*usage.generations, std::back_inserter(used));
      running = running || usage.state == JobState::kRunning;
      return true;
    };
    // What a damaged record needs cannot be told from garbage.
    TRY(fleet_.records.Scan<JobUsage>(note, {.strict = true}));
    // Nobody else knows which ones a running job has baked or found cached.
    if (running) std::ranges::copy(TRY(AllGenerations()), std::back_inserter(used));
    return used;
  }

  Load load() override {
    Load load;
    if (!fleet_.nats.connected()) return load;
    (void)fleet_.records.Scan<JobUsage>([&](const Stored<JobUsage>& job) {
      load.queued += job.value->state == JobState::kQueued ? 1 : 0;
      load.running += job.value->state == JobState::kRunning ? 1 : 0;
      return true;
    });
    return load;
  }

  void Suspend() override {}

 private:
  Expected<jobs::Record> Accept(jobs::Record record, TempFolder inputs) override {
    JobRecord job{record};
    const jobs::Kind* kind = TRY(jobs::FindKind(kinds(), record.kind));
    if (const auto names = kind->templates(record.StoredOptions()); names && !names->empty()) {
      job.cluster.template_ = names->front();
    }
    {
      const LeasePtr writing = TRY(fleet_.gate.EnterToWrite());
      job.cluster.inputs = TRY(PutTree(fleet_.chunks, inputs.path()));
      TRY(WriteGate::Check(*writing));
      TRY(fleet_.records.Swap(Revision{job.id}, job));
    }
    // The record is what accepts it. Housekeeping posts a ticket that is missing.
    if (const Status posted = PostTicket(fleet_, job); !posted) Log(posted.error().message);
    return record;
  }

  Expected<jobs::Record> Amend(const std::string& id,
                               const std::function<Status(jobs::Record&)>& change) override {
    const auto job =
        TRY(fleet_.records.Update<JobRecord>(id, [&](std::optional<JobRecord>& record) -> Status {
          return record ? change(*record) : NoSuchJob(id);
        }));
    if (!job) return NoSuchJob(id);
    if (!job->ended()) Announce(*job);
    return static_cast<const jobs::Record&>(*job);
  }

  Status Forget(const std::string& id) override {
    return fleet_.records.Delete(JobRecord::kKind, id);
  }

  Expected<std::vector<std::string>> LabStamps() override {
    std::vector<std::string> labs;
    for (const WorkerRecord& worker : TRY(fleet_.LiveWorkers())) {
      if (worker.lab) labs.push_back(*worker.lab);
    }
    return labs;
  }

  Expected<jobs::Finder*> finder() override { return index_.Refresh(); }

  void Announce(const JobRecord& job) {
    fleet_.nats.Publish(NewsSubject(fleet_.nats, job.id), "");
    // A worker that misses this looks by itself soon.
    if (!job.cluster.run.empty()) (void)fleet_.rpc.Call(job.cluster.run, LookRequest{job.id}, 1s);
  }

  Expected<JobRecord> Read(const std::string& id) {
    Stored<JobRecord> stored = TRY(fleet_.records.Get<JobRecord>(id));
    if (!stored.value) return NoSuchJob(id);
    return std::move(*stored.value);
  }

  Status AddPresentState(std::vector<jobs::Record>& records) {
    std::optional<std::vector<WorkerRecord>> workers;
    for (jobs::Record& record : records) {
      if (record.state == JobState::kQueued) {
        if (!workers) workers = TRY(fleet_.Workers());
        record.waiting = WhyWaiting(record, *workers);
      } else if (record.state == JobState::kRunning) {
        if (const auto last = TRY(LastEvent(fleet_.nats, record.id)))
          record.progress = last->Line();
      }
    }
    return {};
  }

  Expected<std::vector<TreeEntry>> Output(const std::string& id) {
    const JobRecord record = TRY(Read(id));
    TRY(CheckHasReport(record));
    return ListTree(fleet_.chunks, record.cluster.output);
  }

  Fleet& fleet_;
  const Path scratch_;
  JobIndex index_{fleet_, scratch_.parent_path() / "index.db", kinds(),
                  [this](const std::string& id) { return OpenEvidence(id, jobs::kReportFile); }};
};

}  // namespace

std::unique_ptr<jobs::Runner> OpenClusterRunner(Fleet& fleet, jobs::Kinds kinds, Path scratch) {
  return std::make_unique<ClusterRunner>(fleet, std::move(kinds), std::move(scratch));
}

}  // namespace blastcell::cluster

#include "jobs/local_runner.h"

#include <atomic>
#include <condition_variable>
#include <thread>

#include "engine/sandbox/admission.h"
#include "engine/store/typed.h"
#include "jobs/execute.h"
#include "jobs/progress_log.h"
#include "jobs/queue.h"
#include "jobs/recovery.h"
#include "jobs/reuse.h"
#include "jobs/search.h"

namespace blastcell::jobs {
namespace {

// A job that has not ended, or whose end could not be stored.
struct LiveJob {
  Record record;
  bool running = false;
  bool ended = false;
  std::atomic<Request> request = Request::kNone;
  ProgressLog log;
  std::string told_reason;
};
using LivePtr = std::shared_ptr<LiveJob>;

class LocalRunner final : public Runner {
 public:
  LocalRunner(Facilities facilities, store::Store& store, Kinds kinds, size_t parallelism)
      : Runner(std::move(kinds), store), facilities_(std::move(facilities)), queue_(parallelism) {}

  ~LocalRunner() override {
    LocalRunner::Suspend();
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return queue_.running() == 0; });
  }

  void Start(std::vector<Record> waiting) {
    LabStamp(facilities_.settings);  // Its first answer is the one that later ones are held to.
    const std::lock_guard lock(mutex_);
    for (Record& record : waiting) Enqueue(std::move(record));
    Schedule();
    finder_.IndexInBackground([this] { return sandbox::HostHasRoom(facilities_.settings, 0); });
  }

  Expected<Record> Describe(const std::string& id) override {
    if (const std::lock_guard lock(mutex_); live_.contains(id)) return View(*live_[id]);
    return Stored(id);
  }

  Expected<std::vector<Record>> List(const store::Query& query) override {
    std::vector<Record> records = TRY(store::ReadAll<Record>(store(), query));
    const std::lock_guard lock(mutex_);
    for (Record& record : records) {
      if (const auto at = live_.find(record.id); at != live_.end()) record = View(*at->second);
    }
    return records;
  }

  Expected<News> Watch(const std::string& id, uint64_t& from, Deadline deadline) override {
    std::unique_lock lock(mutex_);
    if (!live_.contains(id)) {
      lock.unlock();
      const Record record = TRY(Stored(id));
      return News{ProgressLog(record).Read(from), record.ended()};
    }
    const LivePtr job = live_[id];
    changed_.wait_until(lock, deadline, [&] {
      if (!job->running && !job->ended) TellReason(*job);
      return suspended_ || job->ended || from < job->log.count();
    });
    if (suspended_ && !job->record.ended()) {
      return Fail(Fault::kConflict, "the server was stopped; job ", id,
                  " starts again with the next one");
    }
    return News{job->log.Read(from), job->ended};
  }

  Status Ask(const std::string& id, Request request) override {
    const std::lock_guard lock(mutex_);
    if (!live_.contains(id) || live_[id]->ended) {
      TRY(Stored(id));
      return Fail(Fault::kConflict, "job ", id, " has already ended");
    }
    const LivePtr job = live_[id];
    TRY(CheckRequest(job->record, request));
    if (request == Request::kCancel) return Cancel({job}, {});
    if (job->request != Request::kCancel) job->request = request;
    return {};
  }

  Expected<bool> Share(const std::string& id, const std::string& group) override {
    const std::lock_guard lock(mutex_);
    const auto found = live_.find(id);
    if (found == live_.end() || found->second->ended || found->second->request != Request::kNone) {
      return false;
    }
    found->second->record.AddClaim(group);
    TRY(Save(found->second->record));
    return true;
  }

  Expected<size_t> CancelGroup(const std::string& group, const std::string& owner) override {
    const std::lock_guard lock(mutex_);
    std::vector<LivePtr> unwanted;
    std::vector<store::Change> still_wanted;
    for (const auto& [id, job] : live_) {
      if (job->ended || job->request == Request::kCancel) continue;
      if (!job->record.IsClaimed(group, owner)) continue;
      if (job->record.DropClaim(group)) {
        unwanted.push_back(job);
      } else {
        still_wanted.push_back(store::ChangeOf(id, job->record));
      }
    }
    TRY(Cancel(unwanted, std::move(still_wanted)));
    return unwanted.size();
  }

  Expected<std::vector<EvidenceFile>> Evidence(const std::string& id) override {
    TRY(Describe(id).and_then(CheckHasReport));
    return FolderOf(id).ListOutput();
  }

  Expected<Fd> OpenEvidence(const std::string& id, const std::string& name) override {
    TRY(Describe(id).and_then(CheckHasReport));
    return FolderOf(id).OpenOutput(name);
  }

  Expected<TempFolder> CopyInputs(const std::string& id) override {
    TRY(Stored(id));
    return FolderOf(id).CopyInputs(facilities_.scratch);
  }

  Expected<std::vector<std::string>> Generations() override {
    return finder_.InUse(TRY(AllGenerations()));
  }

  Load load() override {
    const std::lock_guard lock(mutex_);
    return {queue_.waiting(), queue_.running()};
  }

  void Suspend() override {
    const std::lock_guard lock(mutex_);
    if (std::exchange(suspended_, true)) return;
    for (const auto& [id, job] : live_) {
      if (!job->running || job->request.exchange(Request::kCancel) == Request::kCancel) continue;
      Record record = job->record;
      record.state = JobState::kQueued;
      (void)Save(record);  // Failing that, it counts as an interruption.
    }
    changed_.notify_all();
  }

 private:
  Expected<Record> Accept(Record record, TempFolder inputs) override {
    TRY(Save(record));
    if (const Status created = FolderOf(record.id).Create(std::move(inputs)); !created) {
      (void)Forget(record.id);
      return Failure(created.error());
    }
    const std::lock_guard lock(mutex_);
    const LivePtr job = Enqueue(std::move(record));
    Schedule();
    return View(*job);
  }

  Expected<Record> Amend(const std::string& id,
                         const std::function<Status(Record&)>& change) override {
    const std::lock_guard lock(mutex_);
    const auto live = live_.find(id);
    Record record = live != live_.end() ? live->second->record : TRY(Stored(id));
    TRY(change(record));
    // A running job's record is stored when its state changes.
    if (record.ended()) TRY(Save(record));
    if (live != live_.end()) live->second->record = record;
    return record;
  }

  Status Forget(const std::string& id) override {
    FolderOf(id).Remove();
    const std::lock_guard lock(mutex_);
    TRY(store().Delete(Record::kKind, id));
    live_.erase(id);
    return {};
  }

  Expected<std::vector<std::string>> LabStamps() override {
    return std::vector{LabStamp(facilities_.settings)};
  }

  Expected<Finder*> finder() override { return &finder_; }

  [[nodiscard]] Folder FolderOf(const std::string& id) const {
    return {facilities_.settings.home, id};
  }

  Status Save(const Record& record) { return store::Write(store(), record.id, record); }

  Expected<Record> Stored(const std::string& id) {
    Expected<Record> record = store::Read<Record>(store(), id);
    if (record || record.error().fault != Fault::kNotFound) return record;
    return NoSuchJob(id);
  }

  // From here to Run, the caller holds the mutex.

  LivePtr Enqueue(Record record) {
    queue_.Add({.id = record.id,
                .priority = record.priority,
                .group = record.group.value_or(""),
                .group_limit = static_cast<size_t>(record.group_limit.value_or(0)),
                .alone = record.interruptions == kMaxInterruptions - 1});
    const LivePtr& job = live_[record.id] = std::make_shared<LiveJob>();
    job->record = std::move(record);
    return job;
  }

  // Stored at once, so that no later server takes them up again.
  Status Cancel(const std::vector<LivePtr>& jobs, std::vector<store::Change> also) {
    std::vector<Record> records;
    for (const LivePtr& job : jobs) {
      if (job->running) job->request = Request::kCancel;
      records.emplace_back(job->record).MarkEnded(JobState::kCancelled);
      also.push_back(store::ChangeOf(job->record.id, records.back()));
    }
    TRY(store().Commit(also));
    for (size_t n = 0; n < jobs.size(); ++n) {
      if (jobs[n]->running) continue;
      FolderOf(records[n].id).DropScratch();
      Retire(*jobs[n], std::move(records[n]), /*stored=*/true);
    }
    return {};
  }

  [[nodiscard]] Record View(const LiveJob& job) const {
    Record record = job.record;
    if (job.running) {
      record.progress = job.log.LastLine();
    } else if (!job.ended) {
      record.waiting = queue_.WhyWaiting(record.id);
    }
    return record;
  }

  void Tell(LiveJob& job, const model::ProgressEvent& event) {
    job.log.Add(event);
    changed_.notify_all();
  }

  void TellReason(LiveJob& job) {
    const std::string reason = queue_.WhyWaiting(job.record.id);
    if (std::exchange(job.told_reason, reason) == reason) return;
    Tell(job, {.kind = model::ProgressKind::kWaiting, .text = reason});
  }

  void Schedule() {
    while (!suspended_) {
      const auto id = queue_.StartNext();
      if (!id) break;
      const LivePtr job = live_[*id];
      job->running = true;
      job->record.MarkStarted();
      Status begun = Save(job->record);
      try {
        if (begun) std::thread(&LocalRunner::Run, this, job, job->record).detach();
      } catch (const std::system_error& error) {
        begun = Fail(Fault::kLab, "cannot start the job's thread: ", error.what());
      }
      if (!begun) {
        job->record.MarkFailed(begun.error());
        Retire(*job, job->record, Save(job->record).has_value());
      }
    }
    changed_.notify_all();
  }

  // An end that could not be stored stays in memory, and the next server runs the job again.
  void Retire(LiveJob& job, Record record, bool stored) {
    const std::string id = record.id;
    job.record = std::move(record);
    job.running = false;
    job.ended = true;
    queue_.Remove(id);
    if (stored) live_.erase(id);
    changed_.notify_all();
  }

  void Run(const LivePtr& job, Record record) {
    const Folder folder = FolderOf(record.id);
    const auto listener = [this, job](const model::ProgressEvent& event) {
      const std::lock_guard lock(mutex_);
      Tell(*job, event);
    };
    Context context(facilities_, AssignmentIn(folder, record.id, listener,
                                              [job] { return job->request.load(); }));
    context.owner = record.owner;
    context.branch_requests = [this, job] {
      const std::lock_guard lock(mutex_);
      return job->record.branch_requests.value_or(std::vector<BranchRequest>());
    };
    context.find_jobs = [this](const std::string& kind,
                               const std::string& term) -> Expected<std::vector<model::Job>> {
      std::vector<model::Job> found;
      for (const Record& other :
           TRY(Search({.kind = kind, .text = term, .limit = kMaxFoundJobs}))) {
        if (other.HasTerm(term)) found.push_back(other.Brief());
      }
      return found;
    };
    if (record.interruptions > 0) context.progress("the server died; starting again");
    const Expected<Completion> completion = Execute(kinds(), record, folder, context);

    const std::lock_guard lock(mutex_);
    if (suspended_) return Retire(*job, std::move(record), /*stored=*/true);
    if (job->request == Request::kCancel) {
      record.MarkEnded(JobState::kCancelled);
      RemoveTree(folder.output());
    } else if (completion) {
      MarkDone(record, *completion, job->request, facilities_.settings);
    } else {
      record.MarkFailed(completion.error());
    }
    job->log.StoreIn(record);
    Status saved = Save(record);
    folder.DropScratch();
    if (!saved) saved = Save(record);  // A full disk may have room now.
    if (!saved) Log("cannot store the end of ", record.id, ": ", saved.error().message);
    Retire(*job, std::move(record), saved.has_value());
    Schedule();
  }

  const Facilities facilities_;
  std::mutex mutex_;
  std::condition_variable changed_;
  Queue queue_;
  std::map<std::string, LivePtr> live_;
  bool suspended_ = false;
  Finder finder_{*store().index(), kinds(),
                 [this](const std::string& id) { return FolderOf(id).OpenOutput(kReportFile); }};
};

}  // namespace

Expected<std::unique_ptr<Runner>> OpenLocalRunner(Facilities facilities, store::Store& store,
                                                  Kinds kinds, size_t parallelism) {
  std::vector<Record> waiting = TRY(RecoverJobs(store, facilities.settings.home));
  auto runner =
      std::make_unique<LocalRunner>(std::move(facilities), store, std::move(kinds), parallelism);
  runner->Start(std::move(waiting));
  return runner;
}

}  // namespace blastcell::jobs

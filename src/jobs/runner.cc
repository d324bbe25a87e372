#include "jobs/runner.h"

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <deque>
#include <thread>

#include "base/json.h"
#include "base/text.h"
#include "engine/sandbox/admission.h"
#include "jobs/queue.h"
#include "jobs/record.h"
#include "jobs/reuse.h"

namespace blastcell::jobs {
namespace {

constexpr std::string_view kRecordKind = "job";
constexpr size_t kLiveLines = 1000;

struct Workplace {
  sandbox::Lab& lab;
  templates::Catalog& catalog;
  store::Store& store;
  Path home;
  Path scratch;
};

// A job that has not ended, or whose end could not be stored.
struct Live {
  Json record;
  bool running = false;
  bool ended = false;
  std::atomic<Request> request = Request::kNone;
  std::deque<std::string> lines;
  uint64_t first_line = 0;
  std::string told_reason;
};
using LivePtr = std::shared_ptr<Live>;

template <typename Lines>
News LinesFrom(const Lines& lines, uint64_t first, uint64_t& from) {
  News news;
  for (from = std::max(from, first); from < first + lines.size(); ++from) {
    news.lines.push_back(lines[from - first]);
  }
  return news;
}

class DurableRunner final : public Runner {
 public:
  DurableRunner(Workplace place, std::vector<Kind> kinds, size_t parallelism)
      : place_(std::move(place)), kinds_(std::move(kinds)), queue_(parallelism) {}

  ~DurableRunner() override {
    DurableRunner::Suspend();
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return queue_.running() == 0; });
  }

  Status Recover() {
    const std::lock_guard lock(mutex_);
    auto records = TRY(place_.store.List(kRecordKind, {.field = "state", .value = "running"}));
    for (Json& record : records) {
      record["interruptions"] = Integer(record, "interruptions") + 1;
      record["state"] = "queued";
      if (Integer(record, "interruptions") >= kMaxInterruptions) {
        MarkFailed(record, {Fault::kLab, Cat("set aside: the server died ", kMaxInterruptions,
                                             " times while this job was running")});
        FolderOf(Text(record, "id")).DropScratch();
      }
      TRY(Save(record));
    }
    records = TRY(place_.store.List(kRecordKind, {.field = "state", .value = "queued"}));
    for (Json& record : records) {
      const std::string id = Text(record, "id");
      if (Exists(FolderOf(id).inputs())) {
        Enqueue(std::move(record));
      } else {  // The server died within Submit, so nobody was told of this job.
        TRY(Forget(id));
      }
    }
    Schedule();
    LabStamp(place_.lab.settings());  // Its first answer is the one that later ones are held to.
    finder_.IndexInBackground([this] { return sandbox::HostHasRoom(place_.lab.settings(), 0); });
    return {};
  }

  Expected<Json> Submit(const Json& request, TempFolder inputs) override {
    const Kind* kind = TRY(FindKind(kinds_, Text(request, "kind")));
    const std::string run_key = TRY(RunKeyOf(*kind, request, inputs.path(), place_.store));
    if (!run_key.empty()) {
      const std::vector<std::string> labs = {LabStamp(place_.lab.settings())};
      Json twin = TRY(FindTwin(*this, place_.store, request, run_key, labs));
      if (!twin.is_null()) return twin;
    }
    Json record = TRY(NewRecord(*kind, request, inputs.path(), run_key));
    const std::string id = Text(record, "id");
    if (load().queued >= kMaxQueued) return Fail(Fault::kBusy, kMaxQueued, " jobs already wait");

    TRY(Save(record));
    if (const Status created = FolderOf(id).Create(std::move(inputs)); !created) {
      (void)Forget(id);
      return Failure(created.error());
    }
    const std::lock_guard lock(mutex_);
    const LivePtr job = Enqueue(std::move(record));
    Schedule();
    return View(*job);
  }

  Expected<Json> Describe(const std::string& id) override {
    if (const std::lock_guard lock(mutex_); live_.contains(id)) return View(*live_[id]);
    return Stored(id);
  }

  Expected<std::vector<Json>> List(const store::Query& query) override {
    std::vector<Json> records = TRY(place_.store.List(kRecordKind, query));
    const std::lock_guard lock(mutex_);
    for (Json& record : records) {
      if (const auto at = live_.find(Text(record, "id")); at != live_.end()) {
        record = View(*at->second);
      }
    }
    return records;
  }

  Expected<std::vector<Json>> Search(const Filter& filter) override {
    return SearchWith(finder_, *this, filter);
  }

  Expected<News> Watch(const std::string& id, uint64_t& from, Deadline deadline) override {
    std::unique_lock lock(mutex_);
    if (!live_.contains(id)) {
      lock.unlock();
      const Json record = TRY(Stored(id));
      News news = LinesFrom(Texts(record, "log"), Integer(record, "log_start"), from);
      news.ended = record.contains("finished_at");
      return news;
    }
    const LivePtr job = live_[id];
    changed_.wait_until(lock, deadline, [&] {
      if (!job->running && !job->ended) TellReason(*job);
      return suspended_ || job->ended || from < job->first_line + job->lines.size();
    });
    if (suspended_ && !job->record.contains("finished_at")) {
      return Fail(Fault::kConflict, "the server was stopped; job ", id,
                  " starts again with the next one");
    }
    News news = LinesFrom(job->lines, job->first_line, from);
    news.ended = job->ended;
    return news;
  }

  Status Ask(const std::string& id, Request request) override {
    const std::lock_guard lock(mutex_);
    if (!live_.contains(id) || live_[id]->ended) {
      TRY(Stored(id));
      return Fail(Fault::kConflict, "job ", id, " has already ended");
    }
    const LivePtr job = live_[id];
    if (!job->running && request == Request::kFinish) {
      return Fail(Fault::kConflict, "job ", id, " has not begun; cancel it instead");
    }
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
    AddClaim(found->second->record, group);
    TRY(Save(found->second->record));
    return true;
  }

  Expected<size_t> CancelGroup(const std::string& group, const std::string& owner) override {
    const std::lock_guard lock(mutex_);
    std::vector<LivePtr> unwanted;
    std::vector<store::Change> still_wanted;
    for (const auto& [id, job] : live_) {
      if (job->ended || job->request == Request::kCancel) continue;
      if (!IsClaimed(job->record, group, owner)) continue;
      if (DropClaim(job->record, group)) {
        unwanted.push_back(job);
      } else {
        still_wanted.push_back({std::string(kRecordKind), id, Dump(job->record)});
      }
    }
    TRY(Cancel(unwanted, std::move(still_wanted)));
    return unwanted.size();
  }

  Status Remove(const std::string& id) override {
    const Expected<Json> record = Describe(id);
    const bool is_damaged = !record && record.error().fault == Fault::kConflict;
    if (!is_damaged && !TRY(record).contains("finished_at")) {
      return Fail(Fault::kConflict, "job ", id, " has not ended; cancel it first");
    }
    TRY(Forget(id));
    const std::lock_guard lock(mutex_);
    live_.erase(id);
    return {};
  }

  Expected<std::vector<EvidenceFile>> Evidence(const std::string& id) override {
    return TRY(DoneFolder(id)).ListOutput();
  }

  Expected<Fd> OpenEvidence(const std::string& id, const std::string& name) override {
    return TRY(DoneFolder(id)).OpenOutput(name);
  }

  Expected<TempFolder> CopyInputs(const std::string& id) override {
    TRY(Stored(id));
    return FolderOf(id).CopyInputs(place_.scratch);
  }

  Expected<std::vector<std::string>> Generations() override {
    std::vector<std::string> all;
    for (const Json& manifest : TRY(place_.store.List("snapshot", {"keeper", "template"}))) {
      all.push_back(Text(manifest, "id"));
    }
    return finder_.InUse(std::move(all));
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
      Json record = job->record;
      record["state"] = "queued";
      (void)Save(record);  // Failing that, it counts as an interruption.
    }
    changed_.notify_all();
  }

 private:
  [[nodiscard]] Folder FolderOf(const std::string& id) const { return {place_.home, id}; }

  Expected<Folder> DoneFolder(const std::string& id) {
    const std::string state = Text(TRY(Describe(id)), "state");
    if (state == "done") return FolderOf(id);
    return Fail(Fault::kConflict, "job ", id, " has no report: it is ", state);
  }

  Status Save(const Json& record) {
    return place_.store.Put(kRecordKind, Text(record, "id"), record);
  }

  Expected<Json> Stored(const std::string& id) {
    auto record = place_.store.Get(kRecordKind, id);
    if (record || record.error().fault != Fault::kNotFound) return record;
    return Fail(Fault::kNotFound, "no job '", Printable(id), "'");
  }

  Status Forget(const std::string& id) {
    FolderOf(id).Remove();
    return place_.store.Delete(kRecordKind, id);
  }

  // From here to Run, the caller holds the mutex.

  LivePtr Enqueue(Json record) {
    const std::string id = Text(record, "id");
    queue_.Add({.id = id,
                .priority = Integer(record, "priority"),
                .group = Text(record, "group"),
                .group_limit = static_cast<size_t>(Integer(record, "group_limit")),
                .alone = Integer(record, "interruptions") == kMaxInterruptions - 1});
    const LivePtr& job = live_[id] = std::make_shared<Live>();
    job->record = std::move(record);
    return job;
  }

  // Stored at once, so that no later server takes them up again.
  Status Cancel(const std::vector<LivePtr>& jobs, std::vector<store::Change> also) {
    std::vector<Json> records;
    for (const LivePtr& job : jobs) {
      if (job->running) job->request = Request::kCancel;
      MarkEnded(records.emplace_back(job->record), "cancelled");
      also.push_back({std::string(kRecordKind), Text(job->record, "id"), Dump(records.back())});
    }
    TRY(place_.store.Commit(also));
    for (size_t n = 0; n < jobs.size(); ++n) {
      if (jobs[n]->running) continue;
      FolderOf(Text(records[n], "id")).DropScratch();
      Retire(*jobs[n], std::move(records[n]), /*stored=*/true);
    }
    return {};
  }

  [[nodiscard]] Json View(const Live& job) const {
    Json record = job.record;
    if (job.ended) return record;
    if (!job.running) record["waiting"] = queue_.WhyWaiting(Text(record, "id"));
    if (job.running && !job.lines.empty()) record["progress"] = job.lines.back();
    return record;
  }

  void AddLine(Live& job, std::string_view line) {
    job.lines.push_back(Printable(line.substr(0, kMaxLineBytes)));
    if (job.lines.size() > kLiveLines) {
      job.lines.pop_front();
      ++job.first_line;
    }
    changed_.notify_all();
  }

  void TellReason(Live& job) {
    const std::string reason = queue_.WhyWaiting(Text(job.record, "id"));
    if (std::exchange(job.told_reason, reason) != reason) AddLine(job, "waiting: " + reason);
  }

  void Schedule() {
    while (!suspended_) {
      const auto id = queue_.StartNext();
      if (!id) break;
      const LivePtr job = live_[*id];
      job->running = true;
      job->record["state"] = "running";
      job->record["started_at"] = FormatTime(WallMillis());
      Status begun = Save(job->record);
      try {
        if (begun) std::thread(&DurableRunner::Run, this, job, job->record).detach();
      } catch (const std::system_error& error) {
        begun = Fail(Fault::kLab, "cannot start the job's thread: ", error.what());
      }
      if (!begun) {
        MarkFailed(job->record, begun.error());
        Retire(*job, job->record, Save(job->record).has_value());
      }
    }
    changed_.notify_all();
  }

  // An end that could not be stored stays in memory, and the next server runs the job again.
  void Retire(Live& job, Json record, bool stored) {
    const std::string id = Text(record, "id");
    job.record = std::move(record);
    job.running = false;
    job.ended = true;
    queue_.Remove(id);
    if (stored) live_.erase(id);
    changed_.notify_all();
  }

  void Run(const LivePtr& job, Json record) {
    const std::string id = Text(record, "id");
    const auto report = Attempt(*job, record);

    const std::lock_guard lock(mutex_);
    if (suspended_) return Retire(*job, std::move(record), /*stored=*/true);
    if (job->request == Request::kCancel) {
      MarkEnded(record, "cancelled");
      RemoveTree(FolderOf(id).output());
    } else if (report) {
      MarkDone(record, *report, kinds_, place_.lab, job->request);
    } else {
      MarkFailed(record, report.error());
    }
    const size_t skipped = job->lines.size() - std::min(job->lines.size(), kStoredLines);
    record["log"] = std::vector(job->lines.begin() + skipped, job->lines.end());
    record["log_start"] = job->first_line + skipped;
    Status saved = Save(record);
    FolderOf(id).DropScratch();
    if (!saved) saved = Save(record);  // A full disk may have room now.
    if (!saved) Log("cannot store the end of ", id, ": ", saved.error().message);
    Retire(*job, std::move(record), saved.has_value());
    Schedule();
  }

  // Runs the job and commits its output.
  Expected<Json> Attempt(Live& job, const Json& record) {
    const Kind* kind = TRY(FindKind(kinds_, Text(record, "kind")));
    const Folder folder = FolderOf(Text(record, "id"));
    Context context{.lab = place_.lab,
                    .catalog = place_.catalog,
                    .snapshots = place_.lab.snapshots(),
                    .settings = place_.lab.settings(),
                    .certificate = place_.lab.internet().certificate(),
                    .scratch = place_.lab.scratch(),
                    .id = Text(record, "id"),
                    .options = Member(record, "options"),
                    .inputs = folder.inputs(),
                    .work = folder.work(),
                    .output = folder.staged(),
                    .progress =
                        [this, &job](std::string_view line) {
                          const std::lock_guard lock(mutex_);
                          AddLine(job, line);
                        },
                    .request = [&job] { return job.request.load(); }};
    if (Integer(record, "interruptions") > 0) context.progress("the server died; starting again");
    return RunAttempt(*kind, record, folder, context);
  }

  const Workplace place_;
  const std::vector<Kind> kinds_;
  std::mutex mutex_;
  std::condition_variable changed_;
  Queue queue_;
  std::map<std::string, LivePtr> live_;
  bool suspended_ = false;
  Finder finder_{*place_.store.index(),
                 [this](const std::string& id) { return FolderOf(id).OpenOutput("report.json"); }};
};

}  // namespace

Expected<std::unique_ptr<Runner>> Runner::Open(sandbox::Lab& lab, templates::Catalog& catalog,
                                               std::vector<Kind> kinds, size_t parallelism) {
  auto runner = std::make_unique<DurableRunner>(
      Workplace{lab, catalog, lab.store(), lab.settings().home, lab.scratch()}, std::move(kinds),
      parallelism);
  TRY(runner->Recover());
  return runner;
}

}  // namespace blastcell::jobs

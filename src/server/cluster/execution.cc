#include "server/cluster/execution.h"

#include <algorithm>
#include "base/hash.h"
#include "base/text.h"
#include "jobs/runner.h"
#include "server/cluster/job_log.h"
#include "server/cluster/trees.h"

namespace blastcell::cluster {
namespace {

using jobs::JobState;

constexpr int kMaxInterruptions = jobs::Runner::kMaxInterruptions;
constexpr int kMaxSetbacks = 3;

}  // namespace

Execution::Execution(WorkerContext& worker, Tickets::Ticket ticket)
    : worker_(worker),
      fleet_(worker.fleet),
      ticket_(std::move(ticket)),
      id_(NewId("execution")),
      folder_(worker.facilities.scratch, id_) {}

bool Execution::Owns(const std::optional<JobRecord>& record) const {
  return record && record->state == JobState::kRunning && record->cluster.attempt == id_;
}

// A worker's lease names its jobs, but not from the first moment.
Expected<bool> Execution::StillRunsElsewhere(int64_t written_at) {
  const auto holder = TRY(fleet_.leases.Holder<WorkerRecord>(record_.worker.value_or("")));
  if (!holder || holder->run != record_.cluster.run) return false;
  return std::ranges::count(holder->jobs, job()) > 0 ||
         TRY(fleet_.records.ServerTime()) < written_at + holder->lease_ms;
}

Expected<bool> Execution::TakePlaceInGroup() {
  const int64_t limit = record_.group_limit.value_or(0);
  if (limit <= 0 || !record_.group || record_.group->empty()) return true;
  const std::string group = Sha256(*record_.group).substr(0, 32);
  for (int64_t n = 0; n < limit; ++n) {
    auto place = fleet_.leases.Take(kGroupKind, Cat(group, "-", n));
    if (!place && place.error().fault == Fault::kBusy) continue;
    place_ = TRY(std::move(place));
    return true;
  }
  return false;
}

// False if the ticket should come again later.
Expected<bool> Execution::TryClaim(const std::function<void()>& make_room) {
  const Stored<JobRecord> stored = TRY(fleet_.records.Get<JobRecord>(job()));
  if (!stored.value || stored.value->ended()) return true;
  record_ = *stored.value;
  if (assists()) return claimed_ = true;
  if (record_.state == JobState::kRunning) {
    if (TRY(StillRunsElsewhere(stored.written_at))) return false;
    ++record_.interruptions;
    record_.cluster.lost.push_back(record_.worker.value_or(""));
  }
  if (record_.interruptions >= kMaxInterruptions) {
    record_.MarkFailed({Fault::kLab, Cat("set aside: ", kMaxInterruptions,
                                         " workers were lost while this job was running (",
                                         Join(record_.cluster.lost, ", "), ")")});
  } else {
    if (!TRY(TakePlaceInGroup())) return false;
    if (record_.interruptions == kMaxInterruptions - 1) make_room();
    if (surrendered_) return false;
    record_.MarkStarted();
    record_.worker = worker_.name;
    record_.cluster.run = fleet_.rpc.run();
    record_.cluster.attempt = id_;
  }
  TRY(fleet_.records.Swap(stored, record_));
  fleet_.nats.Publish(NewsSubject(fleet_.nats, job()), "");
  claimed_ = !record_.ended();
  return true;
}

bool Execution::Claim(const std::function<void()>& make_room) {
  const bool settled = TryClaim(make_room).value_or(false);
  if (claimed_) return true;
  place_.reset();
  if (settled) {
    fleet_.tickets.Done(ticket_);
  } else {
    fleet_.tickets.PutBack(ticket_, std::min<Millis>(250ms * ticket_.deliveries, 5s));
  }
  return false;
}

void Execution::Look() {
  if (!claimed_) return;
  const auto stored = fleet_.records.Get<JobRecord>(job());
  if (!stored) return;
  const std::optional<JobRecord>& record = stored->value;
  if (!record || (assists() ? record->state != JobState::kRunning : !Owns(record))) {
    request_ = model::Request::kCancel;
    return;
  }
  if (assists()) return;
  if (record->cluster.finish) {
    model::Request none = model::Request::kNone;
    request_.compare_exchange_strong(none, model::Request::kFinish);
  }
  const std::lock_guard lock(mutex_);
  // Of two looks at once, the older may come here last.
  if (record->branch_requests && record->branch_requests->size() > branch_requests_.size()) {
    branch_requests_ = *record->branch_requests;
  }
}

void Execution::Surrender() {
  surrendered_ = true;
  request_ = model::Request::kCancel;
}

void Execution::Tell(model::ProgressEvent event) {
  if (assists()) event.text = Cat(worker_.name, ": ", event.text);
  const std::lock_guard lock(mutex_);
  PublishEvent(fleet_.nats, job(), log_.Add(event));
}

// Fetches the job's inputs.
Expected<jobs::Context> Execution::Prepare(jobs::WorkerPool* workers) try {
  TRY(GetTree(fleet_.chunks, record_.cluster.inputs, folder_.inputs()));
  jobs::Assignment assignment = jobs::AssignmentIn(
      folder_, job(), std::bind_front(&Execution::Tell, this), [this] { return request_.load(); });
  assignment.workers = workers;
  assignment.owner = record_.owner;
  assignment.branch_requests = [this] {
    const std::lock_guard lock(mutex_);
    return branch_requests_;
  };
  assignment.find_jobs = [this](const std::string& kind,
                                const std::string& term) -> Expected<std::vector<model::Job>> {
    std::vector<model::Job> found;
    const auto visit = [&](const Stored<JobRecord>& stored) {
      const std::optional<JobRecord>& other = stored.value;
      if (other && other->kind == kind && other->HasTerm(term)) found.push_back(other->Brief());
      return found.size() < jobs::kMaxFoundJobs;
    };
    TRY(fleet_.records.Scan<JobRecord>(visit, {.newest_first = true}));
    return found;
  };
  return jobs::Context(worker_.facilities, std::move(assignment));
} catch (const std::exception& error) {
  return Fail(Fault::kLab, "internal error: ", error.what());
}

Status Execution::AssistWithJob() try {
  const jobs::Kind* kind = TRY(jobs::FindKind(worker_.kinds, record_.kind));
  jobs::Context context = TRY(Prepare(nullptr));
  TRY(folder_.BeginRun());
  const auto assist = [&](const std::string& brief, const jobs::TaskLoop& task_loop) {
    return kind->assist(record_.StoredOptions(), context, brief, task_loop);
  };
  return Assist(fleet_, ticket_.work,
                {worker_.name, context.scratch, [this] { return cancelled(); }, assist});
} catch (const std::exception& error) {
  return Fail(Fault::kLab, "internal error: ", error.what());
}

// The one write that ends an execution. It does nothing once the job is no longer ours.
Status Execution::Conclude(const std::function<void(JobRecord&)>& change) {
  FlushEvents(fleet_.nats, job());
  const auto conclude = [&](std::optional<JobRecord>& record) {
    if (!record || !Owns(record)) return Status();
    change(*record);
    const std::lock_guard lock(mutex_);
    if (record->ended()) log_.StoreIn(*record);
    return Status();
  };
  const std::optional<JobRecord> stored = TRY(fleet_.records.Update<JobRecord>(job(), conclude));
  fleet_.nats.Publish(NewsSubject(fleet_.nats, job()), "");
  place_.reset();
  if (!stored || stored->ended()) {
    fleet_.tickets.Done(ticket_);
  } else {
    fleet_.tickets.PutBack(ticket_, 0ms);
    fleet_.tickets.Notify({.lane = LaneOf(*stored)});
  }
  return {};
}

Status Execution::Commit(const Expected<jobs::Completion>& completion,
                         const std::map<std::string, uint64_t>& tally) {
  if (!completion) {
    return Conclude([&](JobRecord& record) { record.MarkFailed(completion.error()); });
  }
  const LeasePtr writing = TRY(fleet_.gate.EnterToWrite());
  const Blob output = TRY(PutTree(fleet_.chunks, folder_.output()));
  TRY(WriteGate::Check(*writing));
  return Conclude([&](JobRecord& record) {
    jobs::MarkDone(record, *completion, request_, worker_.facilities.settings);
    record.cluster.output = output;
    if (!tally.empty()) record.helpers = tally;
  });
}

// `setback` says what made this execution void, if anything did.
Status Execution::Requeue(const std::string& setback) {
  return Conclude([&](JobRecord& record) {
    record.state = JobState::kQueued;
    if (setback.empty() || surrendered_) return;
    if (++record.cluster.setbacks >= kMaxSetbacks) record.MarkFailed({Fault::kLab, setback});
  });
}

void Execution::RunJob() {
  if (record_.interruptions > 0) {
    Tell({.text = "a worker was lost; starting again on " + worker_.name});
  }
  const uint64_t losses_before = fleet_.files.losses().count;
  const uint64_t outages_before = fleet_.bucket.outages();
  Offers::JobWorkerPool workers(worker_.offers, job(), [this] { return cancelled(); });
  const auto completion = Prepare(&workers).and_then([&](jobs::Context context) {
    return jobs::Execute(worker_.kinds, record_, folder_, context);
  });

  // A guest that we stopped for want of a page may look like one that died, so nothing that ran
  // here meanwhile is believed.
  std::string setback;
  if (const auto lost = fleet_.files.losses(); lost.count > losses_before) {
    setback = lost.last;
  } else if (fleet_.bucket.outages() > outages_before &&
             (!completion || completion->status != model::Completeness::kComplete)) {
    setback = "the bucket was not available";
  }
  if (!setback.empty()) {
    Tell({.text = "this attempt is void: " + setback});
    while (!cancelled() && !fleet_.bucket.Has("cluster")) std::this_thread::sleep_for(1s);
  }
  while (setback.empty() && !cancelled()) {
    const Status committed = Commit(completion, workers.Tally());
    if (committed) return;
    if (committed.error().fault != Fault::kTimeout) setback = committed.error().message;
    Tell({.text = "cannot store the report yet: " + committed.error().message});
  }
  // If this fails too, the lease stops naming the job, and another worker takes it.
  if (const Status queued = Requeue(setback); !queued) {
    Log("cannot store the end of ", job(), ": ", queued.error().message);
  }
}

void Execution::Run() {
  if (assists()) {
    fleet_.tickets.Done(ticket_);
    const Status done = AssistWithJob();
    if (!done && done.error().fault != Fault::kNotFound) Tell({.text = done.error().message});
  } else {
    RunJob();
  }
  folder_.Remove();
}

}  // namespace blastcell::cluster

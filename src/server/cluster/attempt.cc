#include "server/cluster/attempt.h"

#include "base/hash.h"
#include "base/text.h"
#include "jobs/record.h"
#include "server/cluster/job_records.h"
#include "server/cluster/trees.h"

namespace blastcell::cluster {
namespace {

using model::Request;

constexpr int kMaxInterruptions = jobs::Runner::kMaxInterruptions;
constexpr int kMaxSetbacks = 3;

}  // namespace

Attempt::Attempt(Workshop& shop, Tickets::Ticket ticket)
    : shop_(shop),
      fleet_(shop.fleet),
      ticket_(std::move(ticket)),
      job_(Text(ticket_.body, "job")),
      id_(NewId("attempt")) {}

bool Attempt::Owns(const Json& record) const {
  return Text(record, "state") == "running" && Text(Member(record, "cluster"), "attempt") == id_;
}

// A worker's lease names its jobs, but not from the first moment.
Expected<bool> Attempt::StillRunsElsewhere(const Records::Entry& entry) {
  const Json holder = TRY(fleet_.leases.Holder(kWorkerKind, Text(entry.body, "worker")));
  if (Text(holder, "run") != Text(Member(entry.body, "cluster"), "run")) return false;
  return std::ranges::count(Texts(holder, "jobs"), job_) > 0 ||
         TRY(fleet_.records.ServerTime()) < entry.written_at + Integer(holder, "lease_ms");
}

Expected<bool> Attempt::TakePlaceInGroup(const Json& record) {
  const int64_t limit = Integer(record, "group_limit");
  if (limit <= 0 || Text(record, "group").empty()) return true;
  const std::string group = Sha256(Text(record, "group")).substr(0, 32);
  for (int64_t n = 0; n < limit; ++n) {
    auto place = fleet_.leases.Take(kGroupKind, Cat(group, "-", n));
    if (!place && place.error().fault == Fault::kBusy) continue;
    place_ = TRY(std::move(place));
    return true;
  }
  return false;
}

// False if the ticket should come again later.
Expected<bool> Attempt::TryClaim(const std::function<void()>& make_room) {
  const Records::Entry entry = TRY(fleet_.records.Get(kJobKind, job_));
  record_ = entry.body;
  if (record_.is_null() || record_.contains("finished_at")) return true;
  if (is_help()) return claimed_ = true;
  if (Text(record_, "state") == "running") {
    if (TRY(StillRunsElsewhere(entry))) return false;
    record_["interruptions"] = Integer(record_, "interruptions") + 1;
    record_["cluster"]["lost"].push_back(Text(record_, "worker"));
  }
  if (Integer(record_, "interruptions") >= kMaxInterruptions) {
    jobs::MarkFailed(record_,
                     {Fault::kLab, Cat("set aside: ", kMaxInterruptions,
                                       " workers were lost while this job was running (",
                                       Join(Texts(record_["cluster"], "lost"), ", "), ")")});
  } else {
    if (!TRY(TakePlaceInGroup(record_))) return false;
    if (Integer(record_, "interruptions") == kMaxInterruptions - 1) make_room();
    if (surrendered_) return false;
    record_.update(
        {{"state", "running"}, {"started_at", FormatTime(WallMillis())}, {"worker", shop_.worker}});
    record_["cluster"].update({{"run", fleet_.switchboard.run()}, {"attempt", id_}});
  }
  TRY(fleet_.records.Swap(kJobKind, entry, record_));
  fleet_.nats.Publish(NewsSubject(fleet_.nats, job_), "");
  claimed_ = Owns(record_);
  return true;
}

bool Attempt::Claim(const std::function<void()>& make_room) {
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

void Attempt::Look() {
  if (!claimed_) return;
  const auto entry = fleet_.records.Get(kJobKind, job_);
  if (!entry) return;
  if (is_help() ? Text(entry->body, "state") != "running" : !Owns(entry->body)) {
    request_ = Request::kCancel;
  } else if (Flag(Member(entry->body, "cluster"), "finish") && !is_help()) {
    Request none = Request::kNone;
    request_.compare_exchange_strong(none, Request::kFinish);
  }
}

void Attempt::Surrender() {
  surrendered_ = true;
  request_ = Request::kCancel;
}

void Attempt::Say(std::string_view line) {
  const std::string text = Printable(line.substr(0, jobs::kMaxLineBytes));
  const std::lock_guard lock(mutex_);
  lines_.push_back(is_help() ? Cat(shop_.worker, ": ", text) : text);
  // The stream's answer to this goes to those who watch, and so wakes them.
  fleet_.nats.Publish(LogSubject(fleet_.nats, job_), lines_.back(), NewsSubject(fleet_.nats, job_));
  if (lines_.size() > jobs::kStoredLines) lines_.pop_front();
}

Expected<Json> Attempt::Execute(jobs::WorkerPool* workers) try {
  const jobs::Kind* kind = TRY(jobs::FindKind(shop_.kinds, Text(record_, "kind")));
  const jobs::Folder folder(shop_.lab.scratch(), id_);
  TRY(GetTree(fleet_.chunks, BlobFrom(Member(Member(record_, "cluster"), "inputs")),
              folder.inputs()));
  jobs::Context context{.lab = shop_.lab,
                        .catalog = shop_.catalog,
                        .snapshots = shop_.lab.snapshots(),
                        .settings = shop_.lab.settings(),
                        .certificate = shop_.lab.internet().certificate(),
                        .scratch = shop_.lab.scratch(),
                        .id = job_,
                        .options = Member(record_, "options"),
                        .inputs = folder.inputs(),
                        .work = folder.work(),
                        .output = folder.staged(),
                        .progress = [this](std::string_view line) { Say(line); },
                        .request = [this] { return request_.load(); },
                        .workers = workers};
  if (!is_help()) return jobs::RunAttempt(*kind, record_, folder, context);
  TRY(folder.BeginAttempt());
  TRY(Assist(fleet_, shop_.worker, ticket_.body, *kind, context));
  return Json();
} catch (const std::exception& error) {
  return Fail(Fault::kLab, "internal error: ", error.what());
}

// The one write that ends an attempt. It does nothing once the job is no longer this attempt's.
Status Attempt::Conclude(const std::function<void(Json&)>& change) {
  (void)fleet_.nats.Call(LogSubject(fleet_.nats, job_), "");  // All lines are stored before it.
  const Json stored = TRY(fleet_.records.Update(kJobKind, job_, [&](Json& record) {
    if (!Owns(record)) return Status();
    change(record);
    const std::lock_guard lock(mutex_);
    if (record.contains("finished_at")) record["log"] = lines_;
    return Status();
  }));
  fleet_.nats.Publish(NewsSubject(fleet_.nats, job_), "");
  place_.reset();
  if (stored.is_null() || stored.contains("finished_at")) {
    fleet_.tickets.Done(ticket_);
  } else {
    fleet_.tickets.PutBack(ticket_, 0ms);
    fleet_.tickets.Ring(Tickets::LaneOf(stored));
  }
  return {};
}

Status Attempt::Commit(const Expected<Json>& report, const Json& helpers) {
  if (!report) return Conclude([&](Json& record) { jobs::MarkFailed(record, report.error()); });
  const LeasePtr writing = TRY(fleet_.gate.EnterToWrite());
  const Blob output = TRY(PutTree(fleet_.chunks, jobs::Folder(shop_.lab.scratch(), id_).output()));
  TRY(WriteGate::Check(*writing));
  return Conclude([&](Json& record) {
    jobs::MarkDone(record, *report, shop_.kinds, shop_.lab, request_);
    record["cluster"]["output"] = ToJson(output);
    if (!helpers.empty()) record["helpers"] = helpers;
  });
}

void Attempt::Run() {
  const jobs::Folder folder(shop_.lab.scratch(), id_);
  if (is_help()) {
    fleet_.tickets.Done(ticket_);
    const auto helped = Execute(nullptr);
    if (!helped && helped.error().fault != Fault::kNotFound) Say(helped.error().message);
    return folder.Remove();
  }
  if (Integer(record_, "interruptions") > 0)
    Say("a worker was lost; starting again on " + shop_.worker);
  const uint64_t losses_before = fleet_.depot.losses().count;
  const uint64_t outages_before = fleet_.bucket.outages();
  Offers::JobWorkerPool workers(shop_.offers, job_,
                                [this] { return request_ == Request::kCancel; });
  const Expected<Json> report = Execute(&workers);

  // A guest that we stopped for want of a page may look like one that died, so nothing that ran
  // here meanwhile is believed.
  std::string setback;
  if (const auto lost = fleet_.depot.losses(); lost.count > losses_before) {
    setback = lost.last;
  } else if (fleet_.bucket.outages() > outages_before &&
             (!report || Text(*report, "status") != "complete")) {
    setback = "the bucket was not available";
  }
  const auto wanted = [this] { return request_ != Request::kCancel; };
  Status ended = Fail(Fault::kTimeout, "");
  if (!setback.empty()) {
    Say("this attempt is void: " + setback);
    while (wanted() && !fleet_.bucket.Has("cluster")) std::this_thread::sleep_for(1s);
  }
  while (setback.empty() && wanted() && !(ended = Commit(report, workers.Tally()))) {
    if (ended.error().fault != Fault::kTimeout) setback = ended.error().message;
    Say("cannot store the report yet: " + ended.error().message);
  }
  if (!ended) {
    // If this fails too, the lease stops naming the job, and another worker takes it.
    ended = Conclude([&](Json& record) {
      record["state"] = "queued";
      if (setback.empty() || surrendered_) return;
      const int64_t setbacks = Integer(record["cluster"], "setbacks") + 1;
      record["cluster"]["setbacks"] = setbacks;
      if (setbacks >= kMaxSetbacks) jobs::MarkFailed(record, {Fault::kLab, setback});
    });
  }
  if (!ended) Log("cannot store the end of ", job_, ": ", ended.error().message);
  folder.Remove();
}

}  // namespace blastcell::cluster

#include "server/cluster/housekeeping.h"

#include "base/steady_clock.h"
#include "server/cluster/collector.h"
#include "server/cluster/job_records.h"
#include "server/cluster/shared_runner.h"

namespace blastcell::cluster {
namespace {

constexpr Millis kRemembered = 24h;  // A lost worker, and its sandboxes.

// An API server may have died between a job's record and its ticket. Each job is checked once.
Status PostMissingTickets(Fleet& fleet, uint64_t& checked) {
  const int64_t limit = TRY(fleet.records.ServerTime()) - fleet.settings.beat().count();
  std::vector<Records::Entry> waiting;
  TRY(fleet.records.Scan(kJobKind, [&](const Records::Entry& job) {
    if (job.position <= checked || Text(job.body, "state") != "queued") return true;
    if (job.written_at < limit) waiting.push_back(job);
    return job.written_at < limit;
  }));
  for (const Records::Entry& job : waiting) {
    if (!TRY(fleet.tickets.Has(Tickets::LaneOf(job.body), job.id)))
      TRY(PostTicket(fleet, job.body));
    checked = job.position;
  }
  return {};
}

Status RehomeOrphans(Fleet& fleet) {
  std::set<std::string> held;
  std::set<std::string> runs;
  const int64_t limit = TRY(fleet.records.ServerTime()) - kRemembered.count();
  const std::vector<Records::Entry> placements = TRY(fleet.records.List(kPlacementKind));
  for (const Json& worker : TRY(fleet.LiveWorkers())) runs.insert(Text(worker, "run"));
  for (const Records::Entry& placement : placements) {
    if (runs.contains(Text(placement.body, "run"))) {
      held.insert(placement.id);
    } else if (placement.written_at < limit) {
      (void)fleet.records.Swap(kPlacementKind, placement, nullptr);
    }
  }
  for (const Records::Entry& record : TRY(fleet.records.List("sandbox"))) {
    if (held.contains(record.id) || fleet.Rehome(record.id, "hibernated")) continue;
    if (Integer(record.body, "expires_at") > SteadyMillis()) continue;
    TRY(fleet.store.Commit(
        {{"sandbox", record.id}, {"snapshot", Text(record.body, "hibernated_as")}}));
  }
  return {};
}

Status Sweep(Fleet& fleet) {
  TRY(DropStaleUploads(fleet));
  for (const char* kind : {kWorkerKind, kPinsKind, kWriterKind, kGroupKind, "lock"}) {
    TRY(fleet.leases.DropEnded(kind, kind == std::string(kWorkerKind) ? kRemembered : 1h));
  }
  TRY(fleet.records.Compact());
  return CollectChunks(fleet).map([](const sandbox::Freed&) {});
}

void Repeat(Millis pause, std::function<Status()> chore) {
  std::thread([pause, chore = std::move(chore)] {
    for (;;) {
      std::this_thread::sleep_for(pause);
      if (const Status done = chore(); !done) Log("housekeeping: ", done.error().message);
    }
  }).detach();
}

}  // namespace

void StartHousekeeping(Fleet& fleet) {
  Repeat(fleet.settings.beat(), [&fleet, checked = std::make_shared<uint64_t>()] {
    return PostMissingTickets(fleet, *checked);
  });
  Repeat(fleet.settings.beat(), [&fleet] { return RehomeOrphans(fleet); });
  Repeat(1min, [&fleet] { return fleet.depot.DropIdle(1min); });
  Repeat(1h, [&fleet] { return Sweep(fleet); });
}

Expected<sandbox::Freed> CollectGarbage(Fleet& fleet) {
  const std::vector<Json> workers = TRY(fleet.LiveWorkers());
  (void)InParallel(workers.size(), [&](size_t n) {
    (void)fleet.switchboard.Call(Text(workers[n], "run"), "tidy", Json::object(), 40s);
    return Status();
  });
  TRY(fleet.depot.DropIdle(0ms));
  return CollectChunks(fleet);
}

}  // namespace blastcell::cluster

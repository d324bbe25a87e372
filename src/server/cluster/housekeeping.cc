#include "server/cluster/housekeeping.h"

#include "base/steady_clock.h"
#include "engine/sandbox/hibernation.h"
#include "engine/sandbox/manifest.h"
#include "server/cluster/collector.h"
#include "server/cluster/job_records.h"
#include "server/cluster/shared_uploads.h"

namespace blastcell::cluster {
namespace {

constexpr Millis kRemembered = 24h;  // A lost worker, and its sandboxes.

// An API server may have died between a job's record and its ticket. Each job is checked once.
Status PostMissingTickets(Fleet& fleet, uint64_t& checked) {
  const int64_t limit = TRY(fleet.records.ServerTime()) - fleet.settings.beat().count();
  std::vector<Stored<JobRecord>> waiting;
  TRY(fleet.records.ScanEntries(JobRecord::kKind, [&](const Records::Entry& entry) {
    if (entry.position <= checked) return true;
    auto job = Records::Typed<JobRecord>(entry);
    if (!job || job->value->state != model::JobState::kQueued) {
      if (waiting.empty()) checked = entry.position;
      return true;
    }
    if (entry.written_at >= limit) return false;
    waiting.push_back(std::move(*job));
    return true;
  }));
  for (const Stored<JobRecord>& job : waiting) {
    if (!TRY(fleet.tickets.Has(LaneOf(*job.value), job.id))) TRY(PostTicket(fleet, *job.value));
    checked = job.position;
  }
  return {};
}

Status RehomeOrphans(Fleet& fleet) {
  using sandbox::Hibernation;
  std::set<std::string> held;
  std::set<std::string> runs;
  const int64_t limit = TRY(fleet.records.ServerTime()) - kRemembered.count();
  const std::vector<Stored<Placement>> placements = TRY(fleet.records.List<Placement>());
  for (const WorkerRecord& worker : TRY(fleet.LiveWorkers())) runs.insert(worker.run);
  for (const Stored<Placement>& placement : placements) {
    if (runs.contains(placement.value->run.value_or(""))) {
      held.insert(placement.id);
    } else if (placement.written_at < limit) {
      (void)fleet.records.Erase(Placement::kKind, placement);
    }
  }
  for (const Stored<Hibernation>& record : TRY(fleet.records.List<Hibernation>())) {
    if (held.contains(record.id) || fleet.Rehome(record.id, sandbox::State::kHibernated)) continue;
    if (record.value->expires_at > SteadyMillis()) continue;
    TRY(fleet.store.Commit({{Hibernation::kKind, record.id},
                            {sandbox::Manifest::kKind, record.value->hibernated_as}}));
  }
  return {};
}

Status Sweep(Fleet& fleet) {
  TRY(DropStaleUploads(fleet));
  TRY(fleet.leases.DropEnded(WorkerRecord::kKind, kRemembered));
  for (const char* kind : {PinsRecord::kKind, kWriterKind, kGroupKind, kLockKind}) {
    TRY(fleet.leases.DropEnded(kind, 1h));
  }
  TRY(fleet.records.Compact());
  return CollectChunks(fleet).map([](const sandbox::Freed&) {});
}

void Repeat(Millis pause, std::function<Status()> step) {
  std::thread([pause, step = std::move(step)] {
    for (;;) {
      std::this_thread::sleep_for(pause);
      if (const Status done = step(); !done) Log("housekeeping: ", done.error().message);
    }
  }).detach();
}

}  // namespace

void StartHousekeeping(Fleet& fleet) {
  Repeat(fleet.settings.beat(), [&fleet, checked = std::make_shared<uint64_t>()] {
    return PostMissingTickets(fleet, *checked);
  });
  Repeat(fleet.settings.beat(), [&fleet] { return RehomeOrphans(fleet); });
  Repeat(1min, [&fleet] { return fleet.files.DropIdle(1min); });
  Repeat(1h, [&fleet] { return Sweep(fleet); });
}

Expected<sandbox::Freed> CollectGarbage(Fleet& fleet) {
  const std::vector<WorkerRecord> workers = TRY(fleet.LiveWorkers());
  (void)InParallel(workers.size(), [&](size_t n) {
    (void)fleet.rpc.Call(workers[n].run, TidyRequest(), 40s);
    return Status();
  });
  TRY(fleet.files.DropIdle(0ms));
  return CollectChunks(fleet);
}

}  // namespace blastcell::cluster

#include "server/cluster/fleet.h"

#include <algorithm>
#include <random>

#include "base/hash.h"
#include "engine/sandbox/hibernation.h"
#include "engine/sandbox/manifest.h"
#include "server/cluster/job_log.h"
#include "server/cluster/job_records.h"

namespace blastcell::cluster {
namespace {

constexpr int64_t kClusterFormat = 1;
// A worker with all of a snapshot cached is preferred until it has so many more guests a core.
constexpr double kWorthOfWarmth = 4;

struct ClusterIdentity {
  static constexpr char kKind[] = "cluster";
  static constexpr char kId[] = "identity";

  std::string id;  // The bucket has it too.
  int64_t format = 0;
};
BOOST_DESCRIBE_STRUCT(ClusterIdentity, (), (id, format))

struct ClusterAuthority {
  static constexpr char kKind[] = "cluster";
  static constexpr char kId[] = "authority";

  std::string pem;
};
BOOST_DESCRIBE_STRUCT(ClusterAuthority, (), (pem))

double Merit(const WorkerRecord& worker, const std::vector<std::string>& needs) {
  double merit = -static_cast<double>(worker.sandboxes) / std::max<uint64_t>(worker.cpus, 1);
  for (const std::string& need : needs) {
    if (std::ranges::count(worker.warm, need) > 0) merit += kWorthOfWarmth / needs.size();
  }
  return worker.has_room.value_or(false) ? merit : merit - 1e6;
}

}  // namespace

Expected<std::unique_ptr<Fleet>> Fleet::Join(const Settings& settings, const Path& home) {
  Connections connections{std::make_unique<Settings>(settings)};
  connections.nats = TRY(Nats::Connect(*connections.settings));
  connections.bucket = TRY(Bucket::Open(*connections.settings));
  std::unique_ptr<Fleet> fleet(new Fleet(std::move(connections), home));
  TRY(fleet->records.Prepare());
  TRY(fleet->CheckPairing());
  TRY(fleet->tickets.Prepare());
  TRY(PrepareJobLog(fleet->nats));
  return fleet;
}

// With another cluster's records, or with none, the collector would take every chunk for garbage.
Status Fleet::CheckPairing() {
  const auto marked = bucket.Get("cluster");
  if (!marked && marked.error().fault != Fault::kNotFound) return Failure(marked.error());
  const auto create = [&](std::optional<ClusterIdentity>& record) {
    if (!record && !marked) record = {NewId("cluster"), kClusterFormat};
    return Status();
  };
  const ClusterIdentity identity =
      TRY(records.Update<ClusterIdentity>(ClusterIdentity::kId, create))
          .value_or(ClusterIdentity());
  if (identity.format > kClusterFormat) {
    return Fail(Fault::kConflict, "the cluster has format ", identity.format,
                ", and this release reads up to ", kClusterFormat, "; use a newer blastcell");
  }
  if (marked && *marked == identity.id) return {};
  if (!marked && TRY(records.ListEntries(BlobRecord::kKind)).empty() &&
      TRY(records.ListEntries(JobRecord::kKind)).empty()) {
    return bucket.Put("cluster", identity.id);
  }
  return Fail(Fault::kConflict, "NATS and the bucket do not hold the same cluster under the name ",
              settings.name, "; restore the one that was lost, or choose another `name`");
}

Expected<std::vector<WorkerRecord>> Fleet::Workers() {
  const int64_t now = TRY(records.ServerTime());
  std::vector<WorkerRecord> workers;
  for (const Stored<WorkerRecord>& stored : TRY(records.List<WorkerRecord>())) {
    WorkerRecord& worker = workers.emplace_back(*stored.value);
    worker.seen_at = FormatTime(stored.written_at);
    if (now < stored.written_at + worker.lease_ms) continue;
    worker.state = WorkerState::kLost;
    worker.jobs.clear();
    worker.sandboxes = 0;
  }
  std::ranges::sort(workers, {}, &WorkerRecord::id);
  return workers;
}

Expected<std::vector<WorkerRecord>> Fleet::LiveWorkers() {
  std::vector<WorkerRecord> workers = TRY(Workers());
  std::erase_if(workers, [](const WorkerRecord& one) { return one.state == WorkerState::kLost; });
  return workers;
}

Expected<std::vector<WorkerRecord>> Fleet::Candidates(const std::vector<std::string>& needs) {
  std::vector<WorkerRecord> workers = TRY(Workers());
  std::erase_if(workers, [](const WorkerRecord& one) { return one.state != WorkerState::kReady; });
  std::ranges::shuffle(workers, std::minstd_rand(Now().time_since_epoch().count()));
  std::ranges::stable_sort(workers, std::greater(),
                           [&](const WorkerRecord& one) { return Merit(one, needs); });
  return workers;
}

Expected<bool> Fleet::IsAlive(const Placement& placement) {
  if (placement.run.value_or("").empty()) return false;
  const std::optional<WorkerRecord> holder = TRY(leases.Holder<WorkerRecord>(placement.worker));
  return holder && holder->run == placement.run;
}

Status Fleet::Rehome(const std::string& sandbox, sandbox::State state, bool must_fit) {
  const auto record = TRY(store::Read<sandbox::Hibernation>(store, sandbox));
  const auto manifest = TRY(store::Read<sandbox::Manifest>(store, record.hibernated_as));
  Status taken = Fail(Fault::kBusy, "no worker is ready");
  for (const WorkerRecord& worker : TRY(Candidates(manifest.LayerIds()))) {
    taken = rpc.Call(worker.run, TakeUpRequest{sandbox, state, must_fit}, 2min);
    if (taken) return {};
  }
  return Within(Cat("no worker can take up sandbox ", sandbox), taken.error());
}

Expected<std::string> Fleet::AgreeOnAuthority(const std::string& offer) {
  const auto create = [&](std::optional<ClusterAuthority>& record) {
    if (!record && !offer.empty()) record = ClusterAuthority{offer};
    return Status();
  };
  const auto agreed = TRY(records.Update<ClusterAuthority>(ClusterAuthority::kId, create));
  return agreed ? agreed->pem : "";
}

}  // namespace blastcell::cluster

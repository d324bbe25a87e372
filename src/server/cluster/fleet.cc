#include "server/cluster/fleet.h"

#include <algorithm>
#include <random>

#include "base/hash.h"
#include "engine/sandbox/manifest.h"
#include "server/cluster/job_records.h"
#include "engine/sandbox/hibernation.h"

namespace blastcell::cluster {
namespace {

constexpr int kFormat = 1;
// A worker with all of a snapshot cached is preferred until it has so many more guests a core.
constexpr double kWorthOfWarmth = 4;

double Merit(const Json& worker, const std::vector<std::string>& needs) {
  const std::vector<std::string> warm = Texts(worker, "warm");
  double merit = -Real(worker, "sandboxes") / std::max(Real(worker, "cpus"), 1.0);
  for (const std::string& need : needs) {
    if (std::ranges::count(warm, need) > 0) merit += kWorthOfWarmth / needs.size();
  }
  return Flag(worker, "has_room") ? merit : merit - 1e6;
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
  const Json identity = TRY(records.Update("cluster", "identity", [&](Json& record) {
    if (record.is_null() && !marked) record = {{"id", NewId("cluster")}, {"format", kFormat}};
    return Status();
  }));
  if (Integer(identity, "format") > kFormat) {
    return Fail(Fault::kConflict, "the cluster has format ", Integer(identity, "format"),
                ", and this release reads up to ", kFormat, "; use a newer blastcell");
  }
  if (marked && *marked == Text(identity, "id")) return {};
  if (!marked && TRY(records.List(kBlobKind)).empty() && TRY(records.List(kJobKind)).empty()) {
    return bucket.Put("cluster", Text(identity, "id"));
  }
  return Fail(Fault::kConflict, "NATS and the bucket do not hold the same cluster under the name ",
              settings.name, "; restore the one that was lost, or choose another `name`");
}

Expected<std::vector<Json>> Fleet::Workers() {
  const int64_t now = TRY(records.ServerTime());
  std::vector<Json> workers;
  for (const Records::Entry& entry : TRY(records.List(kWorkerKind))) {
    Json& worker = workers.emplace_back(entry.body);
    worker["seen_at"] = FormatTime(entry.written_at);
    if (IsLive(entry, now)) continue;
    worker.update({{"state", "lost"}, {"jobs", Json::array()}, {"sandboxes", 0}});
  }
  std::ranges::sort(workers, {}, [](const Json& worker) { return Text(worker, "id"); });
  return workers;
}

Expected<std::vector<Json>> Fleet::LiveWorkers() {
  std::vector<Json> workers = TRY(Workers());
  std::erase_if(workers, [](const Json& worker) { return Text(worker, "state") == "lost"; });
  return workers;
}

Expected<std::vector<Json>> Fleet::Candidates(const std::vector<std::string>& needs) {
  std::vector<Json> workers = TRY(Workers());
  std::erase_if(workers, [](const Json& worker) { return Text(worker, "state") != "ready"; });
  std::ranges::shuffle(workers, std::minstd_rand(Now().time_since_epoch().count()));
  std::ranges::stable_sort(workers, std::greater(),
                           [&](const Json& one) { return Merit(one, needs); });
  return workers;
}

Expected<bool> Fleet::IsAlive(const std::string& worker, const std::string& run) {
  return !run.empty() && Text(TRY(leases.Holder(kWorkerKind, worker)), "run") == run;
}

Status Fleet::Rehome(const std::string& sandbox, const std::string& state, bool must_fit) {
  const auto record = TRY(store::Read<sandbox::Hibernation>(store, sandbox));
  const auto manifest = TRY(store::Read<sandbox::Manifest>(store, record.hibernated_as));
  Status taken = Fail(Fault::kBusy, "no worker is ready");
  for (const Json& worker : TRY(Candidates(manifest.LayerIds()))) {
    const auto reply =
        switchboard.Call(Text(worker, "run"), "take-up",
                         {{"id", sandbox}, {"state", state}, {"must_fit", must_fit}}, 2min);
    if (reply) return {};
    taken = Failure(reply.error());
  }
  return Within(Cat("no worker can take up sandbox ", sandbox), taken.error());
}

Expected<std::string> Fleet::AgreeOnAuthority(const std::string& offer) {
  const Json agreed = TRY(records.Update("cluster", "authority", [&](Json& record) {
    if (record.is_null() && !offer.empty()) record = {{"pem", offer}};
    return Status();
  }));
  return Text(agreed, "pem");
}

}  // namespace blastcell::cluster

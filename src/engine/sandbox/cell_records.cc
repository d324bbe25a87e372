// What a cell says about itself: to callers, to reports, and to the store while it hibernates.
#include "base/hash.h"
#include "base/install.h"
#include "base/steady_clock.h"
#include "base/wire.h"
#include "engine/sandbox/cell.h"
#include "engine/sandbox/manifest.h"

namespace blastcell::sandbox {
namespace {

constexpr size_t kMaxHistory = 1000;

}  // namespace

std::string_view NameOf(State state) { return codec::WordFor(state); }

Info Cell::Describe() const {
  NoticeDeath();
  const std::lock_guard lock(mutex_);
  Info info = info_;
  if (!instance_) return info;
  if (instance_->channel) {
    const auto idle = static_cast<int64_t>(MillisSince(instance_->channel->last_busy()));
    info.last_used_at = std::max(info.last_used_at, SteadyMillis() - idle);
  }
  info.pids = instance_->vm->pids();
  for (const pid_t pid : instance_->link->pids()) info.pids.push_back(pid);
  return info;
}

std::string Cell::WhyOverdue() const {
  const Info info = Describe();
  if (SteadyMillis() >= info.expires_at) return "the sandbox reached the end of its TTL";
  // A hibernated sandbox costs only disk, and is idle on purpose.
  if (info.idle_ttl > 0ms && info.state != State::kHibernated &&
      SteadyMillis() - info.last_used_at >= info.idle_ttl.count()) {
    return "the sandbox was idle for too long";
  }
  return "";
}

model::Environment Cell::Environment() const {
  const std::lock_guard lock(mutex_);
  const Lineage& lineage = info_.lineage;
  const int64_t offset = network_.clock_offset_ms;
  model::Environment environment{.blastcell = std::string(Version()),
                                 .template_ = lineage.template_name,
                                 .generation = lineage.generation,
                                 .kernel = lineage.kernel_release,
                                 .arch = lineage.machine.arch,
                                 .board = lineage.machine.board,
                                 .cpus = lineage.machine.cpus,
                                 .memory_mb = lineage.machine.memory_mb,
                                 .vmm = backend_.name,
                                 .vmm_version = backend_.version,
                                 .hardware_isolation = backend_.hardware_isolation,
                                 .isolation = DescribeIsolation(backend_),
                                 .limits = limited_by_,
                                 .guest_time = FormatTime(info_.created_at + offset),
                                 .network = model::NetworkSetup{network_.mode, network_.allow}};
  if (!network_.profile.empty()) environment.network->profile_sha256 = Sha256(network_.profile);
  if (!lineage.fresh_boot.empty()) environment.fresh_boot = lineage.fresh_boot;
  return environment;
}

void Cell::Record(LifecycleChange type, const std::string& detail) const {
  const std::lock_guard lock(mutex_);
  if (history_.size() == kMaxHistory) history_.pop_front();
  history_.push_back({WallMillis(), type, detail});
}

std::vector<LifecycleEvent> Cell::History() const {
  NoticeDeath();
  const std::lock_guard lock(mutex_);
  return {history_.begin(), history_.end()};
}

std::string Cell::Console(uint64_t& from) const {
  const InstancePtr live = instance();
  return live ? live->console->Read(from) : "";
}

std::shared_ptr<network::Link> Cell::Network() const {
  const InstancePtr live = instance();
  return live ? live->link : nullptr;
}

store::Change Cell::HibernationRecord(const std::string& snapshot) const {
  if (snapshot.empty()) return {Hibernation::kKind, id_, ""};
  const std::lock_guard lock(mutex_);
  Hibernation record{.id = id_,
                     .hibernated_as = snapshot,
                     .owner = info_.owner,
                     .parent = info_.parent,
                     .snapshot = info_.snapshot,
                     .created_at = info_.created_at,
                     .expires_at = info_.expires_at,
                     .ttl_ms = info_.ttl.count(),
                     .idle_ttl_ms = info_.idle_ttl.count(),
                     .links = peers_,
                     .network = Base64(wire::Encode(network_))};
  for (const auto& [host, port] : callbacks_) record.callbacks.push_back({host, port});
  return store::ChangeOf(id_, record);
}

Expected<std::shared_ptr<Cell>> Cell::FromRecord(const Services& services,
                                                 const Hibernation& record) {
  const auto manifest = store::Read<Manifest>(services.store, record.hibernated_as);
  const auto network = FromBase64(record.network).and_then(wire::Decode<network::Settings>);
  if (!manifest || !network) {
    return Fail(Fault::kLab, "the record of sandbox ", record.id, " is damaged");
  }
  const SnapshotInfo snapshot = manifest->Info();
  const Info info{.id = record.id,
                  .state = State::kHibernated,
                  .parent = record.parent,
                  .snapshot = record.snapshot,
                  .ancestors = snapshot.ancestors,
                  .lineage = snapshot.lineage,
                  .metadata = snapshot.metadata,
                  .created_at = record.created_at,
                  .expires_at = record.expires_at,
                  .ttl = Millis(record.ttl_ms),
                  .idle_ttl = Millis(record.idle_ttl_ms),
                  .owner = record.owner};
  auto cell =
      std::make_shared<Cell>(services, info, Options{.network = *network}, nullptr, Launched());
  cell->hibernated_as_ = snapshot.id;
  cell->peers_ = record.links;
  for (const auto& [host, port] : record.callbacks) cell->callbacks_.push_back({host, port});
  cell->backend_ = {snapshot.backend, snapshot.backend_version, snapshot.backend != "qemu-tcg"};
  return cell;
}

Expected<std::vector<std::shared_ptr<Cell>>> Cell::LoadHibernated(const Services& services) {
  std::vector<std::shared_ptr<Cell>> cells;
  for (const Hibernation& record : TRY(store::ReadAll<Hibernation>(services.store))) {
    if (auto cell = FromRecord(services, record)) {
      cells.push_back(std::move(*cell));
    } else {
      Log(cell.error().message, ", and was left alone");
    }
  }
  return cells;
}

Expected<std::shared_ptr<Cell>> Cell::LoadHibernated(const Services& services,
                                                     const std::string& id, bool must_fit) {
  const auto record = TRY(store::Read<Hibernation>(services.store, id));
  const auto manifest = TRY(store::Read<Manifest>(services.store, record.hibernated_as));
  if (must_fit) TRY(services.launcher.Fits(manifest.Info()));
  return FromRecord(services, record);
}

}  // namespace blastcell::sandbox

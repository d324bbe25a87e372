// What a cell says about itself: to callers, to reports, and to the store while it hibernates.
#include "base/hash.h"
#include "base/install.h"
#include "base/json.h"
#include "base/steady_clock.h"
#include "base/wire.h"
#include "engine/sandbox/cell.h"
#include "engine/sandbox/manifest.h"

namespace blastcell::sandbox {
namespace {

constexpr char kKind[] = "sandbox";
constexpr size_t kMaxHistory = 1000;

}  // namespace

std::string_view NameOf(State state) {
  constexpr std::string_view kNames[] = {"running", "paused", "hibernated", "failed", "deleted"};
  return kNames[static_cast<int>(state)];
}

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

void Cell::Record(const std::string& type, const std::string& detail) const {
  const std::lock_guard lock(mutex_);
  if (history_.size() == kMaxHistory) history_.pop_front();
  history_.push_back({WallMillis(), type, detail});
}

std::vector<Happening> Cell::History() const {
  NoticeDeath();
  const std::lock_guard lock(mutex_);
  return {history_.begin(), history_.end()};
}

std::string Cell::Console(uint64_t& from) const {
  const InstancePtr owner = instance();
  return owner ? owner->console->Read(from) : "";
}

std::shared_ptr<network::Link> Cell::Network() const {
  const InstancePtr owner = instance();
  return owner ? owner->link : nullptr;
}

store::Change Cell::HibernationRecord(const std::string& snapshot) const {
  if (snapshot.empty()) return {kKind, id_, ""};
  Json callbacks = Json::array();
  for (const auto& [host, port] : callbacks_) callbacks.push_back({{"host", host}, {"port", port}});
  const std::lock_guard lock(mutex_);
  return {kKind, id_,
          Dump({{"id", id_},
                {"hibernated_as", snapshot},
                {"owner", info_.owner},
                {"parent", info_.parent},
                {"snapshot", info_.snapshot},
                {"created_at", info_.created_at},
                {"expires_at", info_.expires_at},
                {"ttl_ms", info_.ttl.count()},
                {"idle_ttl_ms", info_.idle_ttl.count()},
                {"callbacks", callbacks},
                {"links", peers_},
                {"network", Base64(wire::Encode(network_))}})};
}

Expected<std::shared_ptr<Cell>> Cell::FromRecord(const Services& services, const Json& record) {
  const auto manifest = services.store.Get("snapshot", Text(record, "hibernated_as"));
  const auto network =
      FromBase64(Text(record, "network")).and_then(wire::Decode<network::Settings>);
  if (!manifest || !network) {
    return Fail(Fault::kLab, "the record of sandbox ", Text(record, "id"), " is damaged");
  }
  const SnapshotInfo snapshot = SnapshotInfoFrom(*manifest);
  const Info info{.id = Text(record, "id"),
                  .state = State::kHibernated,
                  .parent = Text(record, "parent"),
                  .snapshot = Text(record, "snapshot"),
                  .lineage = snapshot.lineage,
                  .metadata = snapshot.metadata,
                  .created_at = Integer(record, "created_at"),
                  .expires_at = Integer(record, "expires_at"),
                  .ttl = Millis(Integer(record, "ttl_ms")),
                  .idle_ttl = Millis(Integer(record, "idle_ttl_ms")),
                  .owner = Text(record, "owner", kUnknownOwner)};
  auto cell =
      std::make_shared<Cell>(services, info, Options{.network = *network}, nullptr, Launched());
  cell->hibernated_as_ = snapshot.id;
  cell->peers_ = MetadataFrom(Member(record, "links"));
  for (const Json& callback : Member(record, "callbacks")) {
    cell->callbacks_.push_back(
        {Text(callback, "host"), static_cast<uint16_t>(Integer(callback, "port"))});
  }
  cell->backend_ = {snapshot.backend, snapshot.backend_version, snapshot.backend != "qemu-tcg"};
  return cell;
}

Expected<std::vector<std::shared_ptr<Cell>>> Cell::LoadHibernated(const Services& services) {
  std::vector<std::shared_ptr<Cell>> cells;
  for (const Json& record : TRY(services.store.List(kKind, {}))) {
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
  const Json record = TRY(services.store.Get(kKind, id));
  const Json manifest = TRY(services.store.Get("snapshot", Text(record, "hibernated_as")));
  if (must_fit) TRY(services.launcher.Fits(SnapshotInfoFrom(manifest)));
  return FromRecord(services, record);
}

}  // namespace blastcell::sandbox

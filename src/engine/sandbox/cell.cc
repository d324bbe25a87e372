// A cell's changes of state. What it says about itself is in cell_records.cc.
#include "engine/sandbox/cell.h"

#include <algorithm>

#include "base/hash.h"
#include "base/steady_clock.h"
#include "engine/sandbox/guest.h"
#include "engine/sandbox/manifest.h"
#include "engine/sandbox/stored_traffic.h"
#include "protocol/coverage.h"

namespace blastcell::sandbox {
namespace {

constexpr Millis kQuiesceTime = 30s;

uint64_t BytesAdded(const Snapshot& snapshot, const Snapshot* parent) {
  const std::vector<image::LayerPtr> old =
      parent ? LayersOf(*parent) : std::vector<image::LayerPtr>();
  uint64_t bytes = 0;
  for (const image::LayerPtr& layer : LayersOf(snapshot)) {
    if (std::ranges::find(old, layer) == old.end()) bytes += layer->file_size();
  }
  return bytes;
}

}  // namespace

Status CheckLifetime(Millis ttl, Millis idle_ttl) {
  if (ttl <= 0ms || ttl > kMaxTtl || idle_ttl < 0ms || idle_ttl > kMaxTtl) {
    return Fail(Fault::kBadInput, "a TTL is more than 0 seconds and at most 30 days");
  }
  return {};
}

Cell::Cell(Services services, Info info, const Options& options, SnapshotPtr origin,
           Launched launched)
    : services_(std::move(services)),
      id_(info.id),
      network_(options.network),
      vmms_(options.vmms),
      origin_(std::move(origin)),
      info_(std::move(info)),
      instance_(std::move(launched.instance)),
      ticket_(std::move(launched.ticket)) {
  info_.worker = services_.worker;
  info_.network_mode = network_.mode;
  info_.last_used_at = SteadyMillis();
  info_.used_slot = launched.used_slot;
  info_.rewound = launched.rewound;
  info_.phases = std::move(launched.phases);
  if (!instance_) return;
  backend_ = instance_->backend;
  limited_by_ = instance_->vm->jail().limited_by();
  Record(LifecycleChange::kCreated, info_.snapshot);
}

InstancePtr Cell::instance() const {
  const std::lock_guard lock(mutex_);
  return instance_;
}

void Cell::Touch() {
  const std::lock_guard lock(mutex_);
  info_.last_used_at = SteadyMillis();
}

void Cell::Enter(State state, LifecycleChange change, const std::string& detail) {
  {
    const std::lock_guard lock(mutex_);
    if (info_.state == State::kDeleted || info_.state == State::kFailed) return;
    info_.state = state;
  }
  Record(change, detail);
}

void Cell::Stop(const std::string& reason) const {
  const InstancePtr dying = instance();
  {
    const std::lock_guard lock(mutex_);
    if (info_.state != State::kRunning && info_.state != State::kPaused) return;
    info_.state = State::kFailed;
    info_.failure = reason;
  }
  if (dying && dying->channel) dying->channel->Close(reason);
  if (dying) dying->vm->jail().Kill();
  Record(LifecycleChange::kFailed, reason);
}

void Cell::NoticeDeath() const {
  InstancePtr watched;
  {
    const std::lock_guard lock(mutex_);
    if (info_.state == State::kRunning || info_.state == State::kPaused) watched = instance_;
  }
  if (!watched) return;
  const auto closed = watched->channel ? watched->channel->closed_because() : std::nullopt;
  if (!closed && !watched->Ended()) return;
  const std::string cause = CauseOfDeath(*watched, closed.value_or(""));
  if (instance() == watched) Stop(cause);  // It may have gone into hibernation meanwhile.
}

bool Cell::PassOn(const Instance& instance) {
  const std::shared_ptr<VmmPool> pool = vmms_.lock();
  return pool && origin_ && services_.launcher.Rewind(instance, *origin_, *pool);
}

Status Cell::Delete(const std::string& reason) {
  InstancePtr dying;
  bool was_running = false;
  {
    const std::lock_guard lock(mutex_);
    was_running = std::exchange(info_.state, State::kDeleted) == State::kRunning;
    dying = instance_;
  }
  if (dying && dying->channel) dying->channel->Close(reason);
  std::unique_lock changing(lifecycle_, std::try_to_lock);
  const bool passed_on = was_running && changing && PassOn(*dying);
  // Killing first cuts short whatever holds `lifecycle_`.
  if (dying && !passed_on) dying->vm->jail().Kill();
  Record(LifecycleChange::kDeleted, reason);

  if (!changing) changing.lock();
  std::unique_lock lock(mutex_);
  dying = std::move(instance_);
  ticket_.reset();
  const std::string hibernated = std::exchange(hibernated_as_, {});
  lock.unlock();
  origin_.reset();
  if (dying) {
    if (!passed_on) dying->vm->jail().Kill();
    services_.launcher.slots().Discard(std::move(dying));
  }
  StoredTraffic(services_.home, id_).Remove();
  if (hibernated.empty()) return {};
  return services_.snapshots.Remove(hibernated, {HibernationRecord("")});
}

Status Cell::Leave() {
  const std::lock_guard changing(lifecycle_);
  const std::lock_guard lock(mutex_);
  if (info_.state != State::kHibernated) return Fail(Fault::kConflict, id_, " is not hibernated");
  info_.state = State::kDeleted;
  hibernated_as_.clear();
  return {};
}

Expected<InstancePtr> Cell::LiveInstance() {
  TRY(WakeUp());
  Touch();
  const Info info = Describe();
  if (info.state == State::kDeleted) return Fail(Fault::kNotFound, "sandbox ", id_, " was deleted");
  if (info.state == State::kFailed) return Fail(Fault::kGuestLost, info.failure);
  return instance();
}

Expected<Stream> Cell::Open(uint8_t request, std::string_view message) {
  const std::lock_guard changing(lifecycle_);
  const InstancePtr live = TRY(LiveInstance());
  if (!live->channel) return Fail(Fault::kConflict, "sandbox ", id_, " has no agent");
  if (halt_) return Fail(Fault::kConflict, "sandbox ", id_, " is paused; resume it first");
  return live->channel->Open(request, message);
}

Status Cell::HaltGuest(Instance& instance, Purpose purpose) {
  const Status quiet = instance.channel ? instance.channel->Quiesce(After(kQuiesceTime)) : Status();
  if (!quiet && purpose == Purpose::kSave) {
    // Its VMM may be the one that has stalled, and asking that to pause would cost the guest.
    (void)instance.channel->Greet({}, {WallMillis() + network_.clock_offset_ms}, After(1s));
    return Within("cannot take a snapshot", quiet.error());
  }
  // A guest whose agent is stuck can still be paused and have its memory read.
  halt_ = Halt{quiet};
  Status paused = instance.vm->Pause();
  if (!paused) Stop(CauseOfDeath(instance, paused.error().message));
  return paused;
}

Status Cell::ReleaseGuest(Instance& instance) {
  const bool agent_is_stuck = !std::exchange(halt_, std::nullopt)->saveable;
  Status resumed = instance.vm->Resume().and_then([&] {
    return GreetAgent(instance, {}, network_.clock_offset_ms, agent_is_stuck ? 1s : kAgentPatience);
  });
  if (resumed || resumed.error().fault == Fault::kTimeout) return {};
  Stop(CauseOfDeath(instance, resumed.error().message));
  return resumed;
}

Status Cell::WhileHalted(Purpose purpose, const std::function<Status(Instance&)>& work) {
  const InstancePtr live = TRY(LiveInstance());
  if (halt_) return work(*live);
  TRY(HaltGuest(*live, purpose));
  const Deadline halted = Now();
  Status done = work(*live);
  {
    const std::lock_guard lock(mutex_);
    info_.last_pause_ms = MillisSince(halted);
  }
  TRY(ReleaseGuest(*live));
  return done;
}

Status Cell::Pause() {
  const std::lock_guard changing(lifecycle_);
  const InstancePtr live = TRY(LiveInstance());
  if (halt_) return {};
  TRY(HaltGuest(*live, Purpose::kPause));
  Enter(State::kPaused, LifecycleChange::kPaused);
  return {};
}

Status Cell::Resume() {
  const std::lock_guard changing(lifecycle_);
  const InstancePtr live = TRY(LiveInstance());
  if (!halt_) return {};
  TRY(ReleaseGuest(*live));
  Enter(State::kRunning, LifecycleChange::kResumed);
  return {};
}

Expected<std::shared_ptr<Snapshot>> Cell::Save(Instance& instance) {
  if (!halt_->saveable) return Within("cannot take a snapshot", halt_->saveable.error());
  const Path& folder = services_.snapshots.layer_folder();
  vmm::Frozen frozen = TRY(instance.vm->Freeze());
  auto snapshot = std::make_shared<Snapshot>();
  snapshot->disk = TRY(instance.disk->Freeze());
  snapshot->memory = std::move(frozen.memory);
  snapshot->devices_size = frozen.devices.size();
  snapshot->devices = TRY(StoreDevices(std::move(frozen.devices), folder));

  const std::lock_guard lock(mutex_);
  static_cast<SnapshotInfo&>(*snapshot) = {.id = NewId("snap"),
                                           .sandbox_id = id_,
                                           .parent = info_.snapshot,
                                           .ancestors = info_.ancestors,
                                           .owner = info_.owner,
                                           .created_at = WallMillis(),
                                           .guest_time = WallMillis() + network_.clock_offset_ms,
                                           .size_bytes = BytesAdded(*snapshot, origin_.get()),
                                           .metadata = info_.metadata,
                                           .lineage = info_.lineage,
                                           .backend = backend_.name,
                                           .backend_version = backend_.version,
                                           .cpu_features = backend_.cpu_features,
                                           .network_mode = network_.mode,
                                           .allow = network_.allow};
  return snapshot;
}

Expected<std::shared_ptr<Snapshot>> Cell::Capture() {
  const std::lock_guard changing(lifecycle_);
  std::shared_ptr<Snapshot> snapshot;
  TRY(WhileHalted(Purpose::kSave, [&](Instance& instance) {
    return Save(instance).map([&](auto saved) { snapshot = std::move(saved); });
  }));
  Record(LifecycleChange::kSnapshot, snapshot->id);
  return snapshot;
}

Status Cell::DumpMemory(int file) {
  const std::lock_guard changing(lifecycle_);
  image::Image memory;
  std::vector<image::Gap> gaps;
  TRY(WhileHalted(Purpose::kPause, [&](Instance& instance) -> Status {
    gaps = instance.vm->memory_gaps();
    memory = TRY(instance.vm->Freeze()).memory;
    return {};
  }));
  return memory.WriteRaw(file, gaps);
}

Expected<std::string> Cell::Coverage() {
  const InstancePtr owner = instance();
  if (!owner || !owner->coverage) return Fail(Fault::kConflict, id_, " records no coverage");
  std::string counters(coverage::kCounters, '\0');
  TRY(ReadAt(owner->coverage->get(), counters, 0));
  return counters;
}

Expected<image::Image> Cell::FreezeDisk() {
  const std::lock_guard changing(lifecycle_);
  TRY(WakeUp());
  const InstancePtr owner = instance();
  if (!owner) return Fail(Fault::kNotFound, "sandbox ", id_, " was deleted");
  return owner->disk->Freeze();
}

Status Cell::LimitDiskWrites(uint64_t bytes) {
  const InstancePtr owner = instance();
  if (!owner) return Fail(Fault::kNotFound, "sandbox ", id_, " is not running");
  owner->disk->LimitGrowth(bytes);
  return {};
}

Status Cell::Hibernate() {
  PrepareToStore(*this, services_.snapshots.layer_folder());
  const std::lock_guard changing(lifecycle_);
  if (Describe().state == State::kHibernated) return {};
  InstancePtr live = TRY(LiveInstance());
  const bool was_running = !halt_;
  if (was_running) TRY(HaltGuest(*live, Purpose::kSave));
  std::string id;
  Status kept = Save(*live).and_then([&](const std::shared_ptr<Snapshot>& snapshot) -> Status {
    snapshot->kept_for = KeptFor::kSandbox;
    id = snapshot->id;
    NoteRoutes(*live->link);
    const StoredTraffic traffic(services_.home, id_);
    TRY(traffic.Add(*live->link));
    Status stored = services_.snapshots.Keep(snapshot, {HibernationRecord(id)});
    if (!stored) traffic.DropLast();
    return stored;
  });
  if (!kept) {
    if (was_running) TRY(ReleaseGuest(*live));
    return kept;
  }
  {
    const std::lock_guard lock(mutex_);
    if (info_.state != State::kDeleted) info_.state = State::kHibernated;
    hibernated_as_ = id;
    instance_.reset();
    ticket_.reset();
  }
  Record(LifecycleChange::kHibernated);
  halt_.reset();
  origin_.reset();
  if (live->channel) live->channel->Close("the sandbox went into hibernation");
  live->vm->jail().Kill();
  (void)live->vm->jail().Wait(After(30s));
  services_.launcher.slots().Discard(std::move(live));
  return {};
}

Status Cell::WakeUp() {
  std::unique_lock lock(mutex_);
  if (info_.state != State::kHibernated) return {};
  const std::string id = hibernated_as_;
  const Info info = info_;
  lock.unlock();

  SnapshotPtr snapshot = TRY(services_.snapshots.Get(id));
  Launched launched = TRY(services_.launcher.Restore(
      *snapshot, {.network = network_, .fresh_boot = FreshBoot::kIfNeeded}));
  TRY(RestoreRoutes(*launched.instance->link));
  // From here on it dies with the server like any other, rather than going back in time.
  if (launched.fresh_boot.empty()) {
    TRY(services_.snapshots.Remove(id, {HibernationRecord("")}));
  } else {
    const auto hand_over = [&](SnapshotInfo& stored) {
      stored.kept_for = KeptFor::kUser;
      stored.owner = info.owner;
      stored.expires_at = info.expires_at;
    };
    TRY(services_.snapshots.Change(id, hand_over, {HibernationRecord("")}));
    launched.fresh_boot += Cat("; its memory is kept as the snapshot ", id);
  }
  origin_ = std::move(snapshot);
  lock.lock();
  hibernated_as_.clear();
  instance_ = std::move(launched.instance);
  ticket_ = std::move(launched.ticket);
  backend_ = instance_->backend;
  limited_by_ = instance_->vm->jail().limited_by();
  if (!launched.fresh_boot.empty()) info_.lineage.fresh_boot = launched.fresh_boot;
  lock.unlock();
  Enter(State::kRunning, LifecycleChange::kWoke,
        launched.fresh_boot.empty() ? "" : FreshBootNote(launched.fresh_boot));
  return {};
}

Status Cell::Wake() {
  const std::lock_guard changing(lifecycle_);
  TRY(LiveInstance());
  return {};
}

Status Cell::SetOwner(const std::string& owner) {
  const std::lock_guard changing(lifecycle_);
  std::unique_lock lock(mutex_);
  info_.owner = owner;
  const std::string hibernated = hibernated_as_;
  lock.unlock();
  return hibernated.empty() ? Status() : services_.store.Commit({HibernationRecord(hibernated)});
}

Status Cell::SetLifetime(std::optional<Millis> ttl, std::optional<Millis> idle_ttl) {
  const std::lock_guard changing(lifecycle_);
  std::unique_lock lock(mutex_);
  TRY(CheckLifetime(ttl.value_or(info_.ttl), idle_ttl.value_or(info_.idle_ttl)));
  info_.last_used_at = SteadyMillis();
  info_.ttl = ttl.value_or(info_.ttl);
  info_.idle_ttl = idle_ttl.value_or(info_.idle_ttl);
  if (ttl) info_.expires_at = SteadyMillis() + ttl->count();
  const std::string hibernated = hibernated_as_;
  lock.unlock();
  return hibernated.empty() ? Status() : services_.store.Commit({HibernationRecord(hibernated)});
}

}  // namespace blastcell::sandbox

#include "engine/sandbox/lab.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <algorithm>
#include <condition_variable>

#include "base/hash.h"
#include "base/steady_clock.h"
#include "base/text.h"
#include "engine/sandbox/cell.h"
#include "engine/sandbox/clock_record.h"
#include "engine/sandbox/membership.h"
#include "engine/sandbox/older_owners.h"
#include "engine/sandbox/state_folder.h"
#include "engine/sandbox/stored_traffic.h"

namespace blastcell::sandbox {

std::vector<std::string> Ancestry(std::vector<std::string> nearest,
                                  const std::vector<std::string>& earlier) {
  std::erase(nearest, "");  // An imported snapshot is of no sandbox.
  nearest.insert(nearest.end(), earlier.begin(), earlier.end());
  nearest.resize(std::min(nearest.size(), kMaxAncestors));
  return nearest;
}

namespace {

constexpr Millis kRoundTime = 250ms;
constexpr Millis kCollectionTime = 10min;
constexpr int kMaxForks = 256;
constexpr size_t kMaxMetadataEntries = 64;
constexpr size_t kMaxMetadataBytes = 16 << 10;

// Checks the options, and works out the clock's offset.
Status Prepare(Options& options) {
  TRY(CheckLifetime(options.ttl, options.idle_ttl));
  TRY(network::Validate(options.network));
  size_t bytes = 0;
  for (const auto& [key, value] : options.metadata) bytes += key.size() + value.size();
  if (options.metadata.size() > kMaxMetadataEntries || bytes > kMaxMetadataBytes) {
    return Fail(Fault::kBadInput, "metadata may have at most ", kMaxMetadataEntries,
                " entries and ", kMaxMetadataBytes, " bytes");
  }
  if (options.hostname.size() > 64)
    return Fail(Fault::kBadInput, "a host name has at most 64 bytes");
  if (options.clock) {
    // Linux refuses a wall clock that is behind its uptime, or near the end of its range.
    if (*options.clock < *ParseTime("1971-01-01") || *options.clock > *ParseTime("2200-01-01")) {
      return Fail(Fault::kBadInput, "a guest's clock must lie between the years 1971 and 2200");
    }
    options.network.clock_offset_ms = *options.clock - WallMillis();
  }
  return {};
}

class HostLab final : public Lab {
 public:
  explicit HostLab(LabSettings settings) : settings_(std::move(settings)) {}

  ~HostLab() override {
    {
      const std::lock_guard lock(mutex_);
      stopping_ = true;
    }
    woken_.notify_all();
    if (janitor_.joinable()) janitor_.join();
    if (launcher_) launcher_->warm_slots().Stop();
    if (snapshots_) snapshots_->layer_files().StopWatching();
    for (const auto& cell : Cells()) {
      if (cell->Describe().state != State::kHibernated)
        (void)Remove(cell->id(), "the server stopped");
    }
  }

  Status Start() {
    const Path& home = settings_.home;
    TRY(MakeFolders(home));
    if (member_ == nullptr) TRY(CheckStoreIsThere(home));
    lock_ = TRY(OpenFile(home / "lab.lock", O_RDWR | O_CREAT));
    if (flock(lock_.get(), LOCK_EX | LOCK_NB) != 0) {
      return Fail(Fault::kConflict, "another server is using ", home);
    }
    chmod(home.c_str(), 0700);
    EmptyScratch(scratch());
    if (member_ == nullptr) {
      store_ = TRY(store::OpenSqlite(StorePath(home)));
      clock_.emplace(*store_).Refresh();
      TRY(RecoverOwners(*store_, home));
    }
    TRY(MakeFolders(scratch()));
    snapshots_ =
        TRY(Snapshots::Open(home, store(), member_ != nullptr ? &member_->shared_files : nullptr));
    internet_ = TRY(network::Internet::Open(home / "network", scratch(), settings_.egress));
    launcher_.emplace(settings_, *snapshots_, *internet_,
                      std::bind_front(&HostLab::StartUnlisted, this));
    if (member_ == nullptr) {
      for (const auto& cell : TRY(Cell::LoadHibernated(services()))) cells_[cell->id()] = cell;
      DeleteOverdue();
      CollectAndLog();
      snapshots_->layer_files().Watch([this](const std::string& layer, const Error& damage) {
        Log(damage.message);
        LoseLayer(layer, damage.message);
      });
    }
    StoredTraffic::Sweep(
        home, [&](const std::string& id) { return store().Has(Hibernation::kKind, id); });
    janitor_ = std::thread(&HostLab::KeepHouse, this);
    return {};
  }

  Expected<SandboxPtr> Create(const SnapshotPtr& from, Options options) override {
    Info info{.snapshot = from->id};
    if (from->kept_for != KeptFor::kTemplate) {
      info.ancestors = Ancestry({from->id, from->sandbox_id}, from->ancestors);
    }
    return Restore(from, std::move(options), std::move(info));
  }

  Expected<SandboxPtr> Boot(const Lineage& lineage, const image::Image& disk,
                            Options options) override {
    TRY(Prepare(options));
    Launched launched = TRY(launcher_->Boot(lineage, disk, options));
    return Adopt({.lineage = lineage}, options, nullptr, std::move(launched));
  }

  Expected<std::vector<SandboxPtr>> Fork(Sandbox& parent, int count, Options options) override {
    if (count < 1 || count > kMaxForks) {
      return Fail(Fault::kBadInput, "one call makes 1 to ", kMaxForks, " forks");
    }
    Cell& cell = static_cast<Cell&>(parent);
    const Info original = cell.Describe();
    options.metadata.insert(original.metadata.begin(), original.metadata.end());
    const std::string profile = options.network.profile;
    options.network = cell.network_settings();
    if (!profile.empty()) options.network.profile = profile;
    // An allowlist expires with the sandbox that it was given to.
    if (!options.network.allow.empty()) {
      options.ttl = std::min(options.ttl, Millis(original.expires_at - SteadyMillis()));
    }
    TRY(Prepare(options));

    const SnapshotPtr snapshot = TRY(cell.Capture());
    const Info info{.parent = cell.id(),
                    .snapshot = snapshot->id,
                    .ancestors = Ancestry({cell.id()}, original.ancestors)};
    std::vector<ScopedSandbox> held;
    for (int n = 0; n < count; ++n) {
      SandboxPtr child = TRY(Restore(snapshot, options, info));
      held.emplace_back(*this, std::move(child));
    }
    std::vector<SandboxPtr> children;
    for (ScopedSandbox& child : held) {
      cell.Record(LifecycleChange::kForked, child->id());
      children.push_back(child.Release());
    }
    return children;
  }

  Expected<SandboxPtr> Find(const std::string& id) override {
    const std::lock_guard lock(mutex_);
    const auto found = cells_.find(id);
    if (found == cells_.end()) return Missing(id);
    return found->second;
  }

  std::vector<SandboxPtr> List() override {
    std::vector<std::pair<int64_t, SandboxPtr>> dated;
    for (const auto& cell : Cells()) dated.emplace_back(cell->Describe().created_at, cell);
    std::ranges::stable_sort(dated, {}, [](const auto& entry) { return entry.first; });
    std::vector<SandboxPtr> all;
    all.reserve(dated.size());
    for (auto& [time, cell] : dated) all.push_back(std::move(cell));
    return all;
  }

  Status Delete(const std::string& id) override { return Remove(id, "the sandbox was deleted"); }

  Status Connect(Sandbox& from, const std::string& name, const std::string& to) override {
    if (to == from.id()) return Fail(Fault::kBadInput, "a sandbox cannot be linked to itself");
    return static_cast<Cell&>(from).AddPeer(name, to);
  }

  Status SetOwner(const std::string& id, const std::string& owner) override {
    return static_cast<Cell&>(*TRY(Find(id))).SetOwner(owner);
  }

  std::shared_ptr<JobGuests> BeginJob(const std::string& job, const std::string& owner) override {
    auto guests = std::make_shared<JobGuests>(owner);
    const std::lock_guard lock(mutex_);
    std::erase_if(jobs_, [](const auto& entry) { return entry.second.expired(); });
    jobs_[job] = guests;
    return guests;
  }

  std::shared_ptr<JobGuests> GuestsOf(const std::string& job) override {
    const std::lock_guard lock(mutex_);
    const auto found = jobs_.find(job);
    return found == jobs_.end() ? nullptr : found->second.lock();
  }

  Expected<Freed> Collect() override {
    DeleteOverdue();
    launcher_->warm_slots().Settle([&](const std::string& id) { return !snapshots_->Get(id); });
    launcher_->slots().Settle();
    return snapshots_->Collect();
  }

  bool Idle() override {
    return std::ranges::all_of(
        Cells(), [](const auto& cell) { return cell->Describe().state == State::kHibernated; });
  }

  Status LetGo(const std::string& id) override {
    TRY(static_cast<Cell&>(*TRY(Find(id))).Leave());
    const std::lock_guard lock(mutex_);
    cells_.erase(id);
    return {};
  }

  Status TakeUp(const std::string& id, bool must_fit) override {
    const auto cell = TRY(Cell::LoadHibernated(services(), id, must_fit));
    const std::lock_guard lock(mutex_);
    cells_.emplace(id, cell);
    return {};
  }

  void LoseLayer(const std::string& layer, const std::string& reason) override {
    for (auto& cell : Cells()) {
      InstancePtr live = cell->instance();
      if (live && std::ranges::count(live->layers, layer) > 0) cell->Stop(reason);
      // An instance's last owner waits for its VMM to end, and that VMM may be waiting for the
      // caller to answer a read. So the caller must never be the last owner.
      const std::lock_guard lock(mutex_);
      to_release_.emplace_back(std::move(cell), std::move(live));
    }
  }

  Expected<Platform> ChoosePlatform(const Path& kernel) override {
    return launcher_->backends().Choose(kernel);
  }
  Status Fits(const Snapshot& snapshot) override {
    TRY(launcher_->Fits(snapshot));
    TRY(snapshots_->CheckDisk(snapshot.disk));
    return snapshots_->CheckMemory(snapshot);
  }
  Status Probe(const Snapshot& snapshot) override {
    TRY(Fits(snapshot));
    launcher_->Probe(snapshot);
    return Fits(snapshot);
  }

  static Host HostOf(std::unique_ptr<HostLab> owner) {
    HostLab& lab = *owner;
    return {.lab = std::move(owner),
            .settings = lab.settings_,
            .store = lab.store(),
            .snapshots = *lab.snapshots_,
            .certificate = lab.internet_->certificate(),
            .scratch = lab.scratch()};
  }

 private:
  store::Store& store() { return member_ != nullptr ? member_->store : *store_; }
  [[nodiscard]] Path scratch() const { return settings_.home / "scratch"; }

  static Failure Missing(const std::string& id) {
    return Fail(Fault::kNotFound, "there is no sandbox ", Printable(id.substr(0, 100)));
  }

  Cell::Services services() {
    return {*launcher_,
            *snapshots_,
            store(),
            member_ != nullptr ? member_->worker : "",
            settings_.home,
            [this](const std::string& id) {
              const Expected<SandboxPtr> box = Find(id);
              return box ? (*box)->Network() : nullptr;
            }};
  }

  std::vector<std::shared_ptr<Cell>> Cells() {
    const std::lock_guard lock(mutex_);
    std::vector<std::shared_ptr<Cell>> all;
    all.reserve(cells_.size());
    for (const auto& [id, cell] : cells_) all.push_back(cell);
    return all;
  }

  Expected<SandboxPtr> Restore(const SnapshotPtr& from, Options options, Info info) {
    TRY(Prepare(options));
    Launched launched = TRY(launcher_->Restore(*from, options));
    info.lineage = from->lineage;
    if (!launched.fresh_boot.empty()) info.lineage.fresh_boot = launched.fresh_boot;
    return Adopt(std::move(info), options, from, std::move(launched));
  }

  Expected<WarmSlots::Guest> StartUnlisted(const SnapshotPtr& from, const Options& options) {
    Launched launched = TRY(launcher_->Restore(*from, options));
    auto cell =
        std::make_shared<Cell>(services(), Info{.id = NewId("sbx"), .lineage = from->lineage},
                               options, from, std::move(launched));
    return WarmSlots::Guest{cell, [cell] { (void)cell->Delete("its warm-up is over"); }};
  }

  Expected<SandboxPtr> Adopt(Info info, const Options& options, SnapshotPtr origin,
                             Launched launched) {
    info.id = NewId("sbx");
    info.metadata = options.metadata;
    info.created_at = WallMillis();
    info.expires_at = SteadyMillis() + options.ttl.count();
    info.owner = options.owner;
    if (const auto job = info.metadata.find("job");
        info.owner.empty() && job != info.metadata.end()) {
      if (const auto guests = GuestsOf(job->second)) {
        info.job = job->second;
        info.owner = guests->owner();
      }
    }
    info.ttl = options.ttl;
    info.idle_ttl = options.idle_ttl;
    auto cell = std::make_shared<Cell>(services(), std::move(info), options, std::move(origin),
                                       std::move(launched));
    if (member_ != nullptr) TRY(member_->arrived(cell->id()));
    const std::lock_guard lock(mutex_);
    cells_[cell->id()] = cell;
    return cell;
  }

  Status Remove(const std::string& id, const std::string& reason) {
    std::unique_lock lock(mutex_);
    const auto removed = cells_.extract(id);
    lock.unlock();
    if (removed.empty()) return Missing(id);
    Status deleted = removed.mapped()->Delete(reason);
    if (member_ != nullptr) member_->left(id);
    return deleted;
  }

  void DeleteOverdue() {
    for (const auto& cell : Cells()) {
      if (const std::string reason = cell->WhyOverdue(); !reason.empty()) {
        (void)Remove(cell->id(), reason);
      }
    }
  }

  // Guests are admitted on a guess, and may all grow to their full size afterwards.
  void StopTheLargest() {
    std::shared_ptr<Cell> largest;
    uint64_t most = 0;
    for (const auto& cell : Cells()) {
      const Info info = cell->Describe();
      if (info.pids.empty() || info.state == State::kFailed) continue;
      if (const uint64_t bytes = AnonymousMemoryOf(info.pids[0]); bytes > most) {
        most = bytes;
        largest = cell;
      }
    }
    if (!largest) return;
    Log("the host is running out of memory; stopping sandbox ", largest->id());
    largest->Stop("the host ran short of memory, and this sandbox held the most");
  }

  void CollectAndLog() {
    const auto freed = snapshots_->Collect();
    if (!freed) return Log(freed.error().message);
    for (const std::string& note : freed->notes) Log(note);
  }

  void KeepHouse() {
    Deadline next_collection = After(kCollectionTime);
    std::unique_lock lock(mutex_);
    while (!woken_.wait_for(lock, kRoundTime, [&] { return stopping_; })) {
      auto released = std::exchange(to_release_, {});
      lock.unlock();
      released.clear();
      if (clock_) clock_->Refresh();
      DeleteOverdue();
      if (launcher_->admission().HostIsStarving()) StopTheLargest();
      if (Now() > next_collection) {
        CollectAndLog();
        next_collection = After(kCollectionTime);
      }
      lock.lock();
    }
  }

  const LabSettings settings_;
  const Membership* const member_ = settings_.membership;
  Fd lock_;
  std::unique_ptr<store::Store> store_;
  std::optional<ClockRecord> clock_;
  std::unique_ptr<Snapshots> snapshots_;
  std::unique_ptr<network::Internet> internet_;
  std::optional<Launcher> launcher_;

  std::mutex mutex_;
  std::condition_variable woken_;
  std::map<std::string, std::shared_ptr<Cell>> cells_;
  std::map<std::string, std::weak_ptr<JobGuests>> jobs_;
  std::vector<std::pair<std::shared_ptr<Cell>, InstancePtr>> to_release_;  // By the janitor.
  bool stopping_ = false;
  std::thread janitor_;
};

}  // namespace

Expected<Host> OpenHost(LabSettings settings) {
  auto lab = std::make_unique<HostLab>(std::move(settings));
  TRY(lab->Start());
  return HostLab::HostOf(std::move(lab));
}

}  // namespace blastcell::sandbox

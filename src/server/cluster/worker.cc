#include "server/cluster/worker.h"

#include <unistd.h>

#include "base/hash.h"
#include "base/install.h"
#include "base/text.h"
#include "engine/network/authority.h"
#include "engine/sandbox/admission.h"
#include "engine/templates/base.h"
#include "jobs/reuse.h"
#include "server/cluster/dispatcher.h"
#include "server/http/sockets.h"

namespace blastcell::cluster {
namespace {

constexpr Millis kIdleLayer = 10min;

// Templates trust the authority that they were baked with, so all workers need the same.
Status ShareAuthority(Fleet& fleet, const Path& folder) {
  std::string pem = TRY(fleet.AgreeOnAuthority(""));
  if (pem.empty()) {
    TRY(network::Authority::Open(folder));
    pem = TRY(fleet.AgreeOnAuthority(TRY(ReadFile(folder / "authority.pem"))));
  }
  TRY(MakeFolders(folder));
  return ReplaceFile(folder / "authority.pem", pem, 0600);
}

std::string HostName() {
  char name[256] = "";
  gethostname(name, sizeof name - 1);
  return name;
}

class HostWorker final : public Worker {
 public:
  HostWorker(Fleet& fleet, Options options)
      : fleet_(fleet),
        options_(std::move(options)),
        offers_(fleet),
        membership_{options_.name, fleet.store, fleet.files,
                    [this](const std::string& id) { return Arrived(id); },
                    [this](const std::string& id) { Left(id); }} {}

  Status Enlist(sandbox::LabSettings& lab) {
    // The folder is locked, so on this boot an earlier holder of it is dead, and its guests too.
    folder_ = Sha256(Cat(ReadFile("/proc/sys/kernel/random/boot_id").value_or(NewId("boot")),
                         HostName(), lab.home));
    const auto was_us = [&](const WorkerRecord& old) { return old.folder == folder_; };
    for (const Deadline limit = After(fleet_.settings.lease + 2s); !lease_;) {
      auto lease = fleet_.leases.Take<WorkerRecord>(
          options_.name, [this] { return Describe(); }, was_us);
      if (!lease && lease.error().fault == Fault::kBusy) {
        if (Now() > limit) {
          return Fail(Fault::kConflict, "another worker is called ", options_.name, "; use --name");
        }
        std::this_thread::sleep_for(500ms);
      } else {
        lease_ = TRY(std::move(lease));
      }
    }
    lab.membership = &membership_;
    return ShareAuthority(fleet_, lab.home / "network");
  }

  Status Start(jobs::Facilities facilities, jobs::Kinds kinds) override {
    sandbox::Lab& lab = facilities.lab;
    RemoveTree(facilities.scratch / "jobs");  // Of the executions that an earlier worker left.
    fleet_.files.ServeGuests(fleet_.settings.stream, facilities.scratch,
                             std::bind_front(&sandbox::Lab::LoseLayer, &lab));
    platform_ = TRY(templates::ChoosePlatform(lab, LogLine));
    lab_settings_ = &facilities.settings;
    dispatcher_.emplace(
        WorkerContext{fleet_, options_.name, std::move(facilities), std::move(kinds), offers_},
        options_.slots, [this] { Changed(); });
    lab_ = &lab;
    Rpc& rpc = fleet_.rpc;
    rpc.OnDial<ApiRequest>(std::bind_front(&HostWorker::Connect, this));
    rpc.OnCall<TakeUpRequest>(std::bind_front(&HostWorker::TakeUp, this));
    rpc.OnCall<DrainRequest>([this](const DrainRequest&) {
      Drain();
      return Status();
    });
    rpc.OnCall<TidyRequest>([this](const TidyRequest&) {
      return lab_.load()->Collect().and_then(
          [&](const sandbox::Freed&) { return fleet_.files.DropIdle(0ms); });
    });
    TRY(rpc.Listen());
    TRY(lease_->Renew());
    std::thread(&HostWorker::Guard, this).detach();
    std::thread([this] {
      for (;; std::this_thread::sleep_for(1min)) (void)fleet_.files.DropIdle(kIdleLayer);
    }).detach();
    return dispatcher_->Start(platform_.hardware_isolation);
  }

  void Drain() override {
    if (draining_.exchange(true)) return;
    dispatcher_->StopPulling();
    (void)lease_->Renew();
    std::thread([this] {
      Log("draining");
      if (!dispatcher_->AwaitIdle(After(options_.drain_time))) {
        dispatcher_->SurrenderAll();
        dispatcher_->AwaitIdle(After(10s));
      }
      // A create or a fork that was under way may add one more.
      for (int round = 0; round < 3; ++round) MoveAll();
      options_.drained();
    }).detach();
  }

  void Leave() override {
    draining_ = true;
    dispatcher_->StopPulling();
    dispatcher_->SurrenderAll();
    if (!fleet_.nats.connected()) return;
    for (const sandbox::SandboxPtr& box : lab_.load()->List()) {
      if (box->Describe().state != sandbox::State::kHibernated)
        (void)lab_.load()->Delete(box->id());
    }
    dispatcher_->AwaitIdle(After(5s));
    left_ = true;
    lease_->End();
  }

 private:
  WorkerRecord Describe() {
    WorkerRecord worker;
    worker.id = options_.name;
    worker.host = HostName();
    worker.version = Version();
    worker.slots = options_.slots;
    worker.cpus = std::thread::hardware_concurrency();
    worker.free_memory_bytes = sandbox::AvailableMemory();
    worker.cache_bytes = fleet_.chunks.cached_bytes();
    worker.fetched_bytes = fleet_.bucket.fetched_bytes();
    worker.started_at = started_at_;
    worker.run = fleet_.rpc.run();
    worker.folder = folder_;
    worker.warm = fleet_.files.Warm();
    if (lab_ == nullptr) return worker;
    worker.state = draining_ ? WorkerState::kDraining : WorkerState::kReady;
    worker.backend = platform_.backend;
    worker.lab = jobs::LabStamp(*lab_settings_);
    worker.hardware_isolation = platform_.hardware_isolation;
    worker.has_room = dispatcher_->HasRoom();
    worker.jobs = dispatcher_->Jobs();
    worker.sandboxes = sandboxes_;
    return worker;
  }

  void Changed() { lease_->RenewSoon(); }

  // Nothing here waits for the network, or for a lock.
  void Guard() {
    while (lease_->Held()) std::this_thread::sleep_for(50ms);
    if (left_) return;
    Log("this worker has lost its lease, and stops with all its guests");
    _exit(3);
  }

  [[nodiscard]] Placement Here() const { return {options_.name, fleet_.rpc.run()}; }

  Status Arrived(const std::string& id) {
    TRY(fleet_.records.Swap(Revision{id}, Here()));
    ++sandboxes_;
    Changed();
    return {};
  }

  void Left(const std::string& id) {
    --sandboxes_;
    Changed();
    (void)fleet_.records.Delete(Placement::kKind, id);
  }

  // kBusy has the API server look for the sandbox again.
  Expected<Fd> Connect(const ApiRequest& request) {
    if (const std::string& id = request.sandbox; !id.empty()) {
      const std::lock_guard lock(mutex_);
      if (moving_.contains(id) || !lab_.load()->Find(id))
        return Fail(Fault::kBusy, id, " is moving");
    }
    return http::DialUnix(options_.socket);
  }

  Status TakeUp(const TakeUpRequest& request) {
    sandbox::Lab& lab = *lab_;
    const std::string& id = request.id;
    if (draining_) return Fail(Fault::kBusy, options_.name, " is draining");
    if (const std::lock_guard lock(taking_up_); !lab.Find(id)) {
      const Stored<Placement> old = TRY(fleet_.records.Get<Placement>(id));
      if (old.value && TRY(fleet_.IsAlive(*old.value))) return {};
      TRY(lab.TakeUp(id, request.must_fit));
      if (const auto placed = fleet_.records.Swap(old, Here()); !placed) {
        (void)lab.LetGo(id);
        return Failure(placed.error());
      }
      ++sandboxes_;
      Changed();
    }
    const sandbox::SandboxPtr box = TRY(lab.Find(id));
    // One that cannot wake now is safe as it is, and the next call on it tries again.
    if (request.state == sandbox::State::kHibernated) return {};
    (void)(request.state == sandbox::State::kPaused ? box->Pause() : box->Wake());
    return {};
  }

  Status Move(sandbox::Sandbox& box) {
    const sandbox::State state = box.Describe().state;
    if (state == sandbox::State::kFailed) return {};
    TRY(box.Hibernate());
    TRY(lab_.load()->LetGo(box.id()));
    --sandboxes_;
    TRY(fleet_.records.Put(box.id(), Placement()));
    return fleet_.Rehome(box.id(), state);
  }

  void MoveAll() {
    const std::vector<sandbox::SandboxPtr> all = lab_.load()->List();
    (void)InParallel(all.size(), [&](size_t n) {
      std::unique_lock lock(mutex_);
      moving_.insert(all[n]->id());
      lock.unlock();
      if (const Status moved = Move(*all[n]); !moved)
        Log(all[n]->id(), ": ", moved.error().message);
      return Status();
    });
  }

  Fleet& fleet_;
  const Options options_;
  const std::string started_at_ = FormatTime(WallMillis());
  Offers offers_;
  const sandbox::Membership membership_;
  std::string folder_;
  sandbox::Platform platform_;
  const sandbox::LabSettings* lab_settings_ = nullptr;
  std::optional<Dispatcher> dispatcher_;
  std::atomic<sandbox::Lab*> lab_ = nullptr;  // Set once the three above are.
  std::atomic<int64_t> sandboxes_ = 0;
  std::atomic<bool> draining_ = false;
  std::atomic<bool> left_ = false;
  std::mutex taking_up_;
  std::mutex mutex_;
  std::set<std::string> moving_;
  LeasePtr lease_;
};

}  // namespace

Expected<std::unique_ptr<Worker>> Worker::Enlist(Fleet& fleet, Options options,
                                                 sandbox::LabSettings& lab) {
  if (options.name.empty()) options.name = HostName();
  options.name = TRY(CheckName(options.name, "-_."));
  auto worker = std::make_unique<HostWorker>(fleet, std::move(options));
  TRY(worker->Enlist(lab));
  return worker;
}

}  // namespace blastcell::cluster

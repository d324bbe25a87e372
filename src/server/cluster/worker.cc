#include "server/cluster/worker.h"

#include <unistd.h>

#include "base/hash.h"
#include "base/install.h"
#include "engine/network/authority.h"
#include "engine/sandbox/admission.h"
#include "engine/templates/base.h"
#include "jobs/reuse.h"
#include "server/cluster/dispatcher.h"
#include "server/http/sockets.h"

namespace blastcell::cluster {
namespace {

using sandbox::State;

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
        membership_{options_.name, fleet.store, fleet.depot,
                    [this](const std::string& id) { return Arrived(id); },
                    [this](const std::string& id) { Left(id); }} {}

  Status Enlist(sandbox::LabSettings& lab) {
    // The folder is locked, so on this boot an earlier holder of it is dead, and its guests too.
    folder_ = Sha256(Cat(ReadFile("/proc/sys/kernel/random/boot_id").value_or(NewId("boot")),
                         HostName(), lab.home));
    const auto was_us = [&](const Json& old) { return Text(old, "folder") == folder_; };
    for (const Deadline limit = After(fleet_.settings.lease + 2s); !lease_;) {
      auto lease = fleet_.leases.Take(
          kWorkerKind, options_.name, [this] { return Describe(); }, was_us);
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

  Status Start(sandbox::Lab& lab, templates::Catalog& catalog,
               std::vector<jobs::Kind> kinds) override {
    RemoveTree(lab.scratch() / "jobs");  // Of the attempts that an earlier worker left.
    fleet_.depot.ServeGuests(fleet_.settings.stream, lab.scratch(),
                             std::bind_front(&sandbox::Lab::LoseLayer, &lab));
    platform_ = TRY(templates::ChoosePlatform(lab, LogLine));
    dispatcher_.emplace(Workshop{fleet_, options_.name, lab, catalog, std::move(kinds), offers_},
                        options_.slots, [this] { Changed(); });
    lab_ = &lab;
    Switchboard& board = fleet_.switchboard;
    board.OnDial("api", std::bind_front(&HostWorker::Connect, this));
    board.OnCall("take-up", std::bind_front(&HostWorker::TakeUp, this));
    board.OnCall("drain", [this](const Json&) {
      Drain();
      return Json();
    });
    board.OnCall("tidy", [this](const Json&) {
      return lab_.load()
          ->Collect()
          .and_then([&](const auto&) { return fleet_.depot.DropIdle(0ms); })
          .map([] { return Json(); });
    });
    TRY(board.Listen());
    TRY(lease_->Renew());
    std::thread(&HostWorker::Guard, this).detach();
    std::thread([this] {
      for (;; std::this_thread::sleep_for(1min)) (void)fleet_.depot.DropIdle(kIdleLayer);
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
      if (box->Describe().state != State::kHibernated) (void)lab_.load()->Delete(box->id());
    }
    dispatcher_->AwaitIdle(After(5s));
    left_ = true;
    lease_->End();
  }

 private:
  Json Describe() {
    Json status{{"id", options_.name},
                {"host", HostName()},
                {"state", "starting"},
                {"version", Version()},
                {"slots", options_.slots},
                {"cpus", std::thread::hardware_concurrency()},
                {"jobs", Json::array()},
                {"sandboxes", 0},
                {"free_memory_bytes", sandbox::AvailableMemory()},
                {"cache_bytes", fleet_.chunks.cached_bytes()},
                {"fetched_bytes", fleet_.bucket.fetched_bytes()},
                {"started_at", started_at_},
                {"run", fleet_.switchboard.run()},
                {"folder", folder_},
                {"warm", fleet_.depot.Warm()}};
    if (lab_ == nullptr) return status;
    status.update({{"state", draining_ ? "draining" : "ready"},
                   {"backend", platform_.backend},
                   {"lab", jobs::LabStamp(lab_.load()->settings())},
                   {"hardware_isolation", platform_.hardware_isolation},
                   {"has_room", dispatcher_->HasRoom()},
                   {"jobs", dispatcher_->Jobs()},
                   {"sandboxes", sandboxes_.load()}});
    return status;
  }

  void Changed() { lease_->RenewSoon(); }

  // Nothing here waits for the network, or for a lock.
  void Guard() {
    while (lease_->Held()) std::this_thread::sleep_for(50ms);
    if (left_) return;
    Log("this worker has lost its lease, and stops with all its guests");
    _exit(3);
  }

  [[nodiscard]] Json Here() const {
    return {{"worker", options_.name}, {"run", fleet_.switchboard.run()}};
  }

  Status Arrived(const std::string& id) {
    TRY(fleet_.records.Swap(kPlacementKind, {id}, Here()));
    ++sandboxes_;
    Changed();
    return {};
  }

  void Left(const std::string& id) {
    --sandboxes_;
    Changed();
    (void)fleet_.records.Delete(kPlacementKind, id);
  }

  // kBusy has the API server look for the sandbox again.
  Expected<Fd> Connect(const Json& request) {
    if (const std::string id = Text(request, "sandbox"); !id.empty()) {
      const std::lock_guard lock(mutex_);
      if (moving_.contains(id) || !lab_.load()->Find(id))
        return Fail(Fault::kBusy, id, " is moving");
    }
    return http::DialUnix(options_.socket);
  }

  Expected<Json> TakeUp(const Json& request) {
    sandbox::Lab& lab = *lab_;
    const std::string id = Text(request, "id");
    if (draining_) return Fail(Fault::kBusy, options_.name, " is draining");
    if (const std::lock_guard lock(taking_up_); !lab.Find(id)) {
      const Records::Entry old = TRY(fleet_.records.Get(kPlacementKind, id));
      if (TRY(fleet_.IsAlive(Text(old.body, "worker"), Text(old.body, "run")))) return Json();
      TRY(lab.TakeUp(id, Flag(request, "must_fit", true)));
      if (const auto placed = fleet_.records.Swap(kPlacementKind, old, Here()); !placed) {
        (void)lab.LetGo(id);
        return Failure(placed.error());
      }
      ++sandboxes_;
      Changed();
    }
    const sandbox::SandboxPtr box = TRY(lab.Find(id));
    // One that cannot wake now is safe as it is, and the next call on it tries again.
    const std::string state = Text(request, "state");
    if (state != "hibernated") (void)(state == "paused" ? box->Pause() : box->Wake());
    return Json();
  }

  Status Move(sandbox::Sandbox& box) {
    const State state = box.Describe().state;
    if (state == State::kFailed) return {};
    TRY(box.Hibernate());
    TRY(lab_.load()->LetGo(box.id()));
    --sandboxes_;
    TRY(fleet_.records.Put(kPlacementKind, box.id(), {{"worker", ""}}));
    return fleet_.Rehome(box.id(), std::string(NameOf(state)));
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
  std::optional<Dispatcher> dispatcher_;
  std::atomic<sandbox::Lab*> lab_ = nullptr;  // Set once the two above are.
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

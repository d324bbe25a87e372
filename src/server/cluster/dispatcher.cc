#include "server/cluster/dispatcher.h"

#include <algorithm>
#include <ranges>

#include "engine/sandbox/admission.h"

namespace blastcell::cluster {
namespace {

constexpr uint64_t kMemoryForAJob = 256 << 20;
constexpr Millis kIdlePull = 2s;  // No notice is sent of a ticket that comes again.
// An idle worker with the template cached gets a head start.
constexpr Millis kDelayPerJob = 10ms;
constexpr Millis kDelayIfCold = 100ms;

}  // namespace

Dispatcher::Dispatcher(WorkerContext worker, size_t slots, std::function<void()> changed)
    : worker_(std::move(worker)), slots_(slots), changed_(std::move(changed)) {
  worker_.fleet.rpc.OnCall<LookRequest>([this](const LookRequest& request) {
    for (const ExecutionPtr& execution : Running()) {
      if (execution->job() == request.job) execution->Look();
    }
    return Status();
  });
}

Status Dispatcher::Start(bool with_kvm) {
  lanes_ = Tickets::Lanes(with_kvm);
  for (const std::string& lane : lanes_) due_[lane] = Now();
  Subscription notices = TRY(worker_.fleet.tickets.SubscribeToNotices());
  std::thread(&Dispatcher::Listen, this, std::move(notices)).detach();
  std::thread(&Dispatcher::PullAll, this).detach();
  std::thread(&Dispatcher::KeepTickets, this).detach();
  return {};
}

bool Dispatcher::HasRoom() const {
  return sandbox::HostHasRoom(worker_.facilities.settings, kMemoryForAJob);
}

std::vector<Dispatcher::ExecutionPtr> Dispatcher::Running() {
  const std::lock_guard lock(mutex_);
  return running_;
}

std::vector<std::string> Dispatcher::Jobs() {
  std::vector<std::string> ids;
  for (const ExecutionPtr& execution : Running()) ids.push_back(execution->job());
  return ids;
}

void Dispatcher::Listen(const Subscription& notices) {
  for (;;) {
    const std::optional<TicketNotice> notice = Tickets::NextNotice(notices, 1h);
    if (!notice) continue;
    const std::vector<std::string> warm = worker_.fleet.files.Warm();
    const std::string& wanted = notice->template_;
    const bool cold = wanted.empty() ? warm.empty() : std::ranges::count(warm, wanted) == 0;
    const std::lock_guard lock(mutex_);
    const auto lane = due_.find(notice->lane);
    if (lane == due_.end()) continue;
    const Millis delay = kDelayPerJob * std::ssize(running_) + (cold ? kDelayIfCold : 0ms);
    lane->second = std::min(lane->second, After(delay));
    woken_.notify_all();
  }
}

void Dispatcher::PullAll() {
  for (std::unique_lock lock(mutex_); pulling_;) {
    if (running_.size() >= slots_ || alone_ != nullptr || !HasRoom()) {
      woken_.wait_for(lock, 1s);
      continue;
    }
    const auto lane = std::ranges::find_if(lanes_, [&](auto& name) { return due_[name] <= Now(); });
    if (lane == lanes_.end()) {
      const Deadline next = std::ranges::min(due_ | std::views::values);
      woken_.wait_until(lock, next);
      continue;
    }
    due_[*lane] = After(kIdlePull);
    lock.unlock();
    auto ticket = worker_.fleet.tickets.Pull(*lane);
    if (ticket) Take(std::move(*ticket));
    lock.lock();
    if (ticket) due_[*lane] = std::min(due_[*lane], After(kDelayPerJob * std::ssize(running_)));
  }
}

void Dispatcher::Take(Tickets::Ticket ticket) {
  Fleet& fleet = worker_.fleet;
  const auto execution = std::make_shared<Execution>(worker_, std::move(ticket));
  if (execution->assists() && !IsOfferOpen(fleet, execution->ticket().work)) {
    return fleet.tickets.Done(execution->ticket());
  }
  std::unique_lock lock(mutex_);
  const auto same_job = [&](const ExecutionPtr& other) { return other->job() == execution->job(); };
  if (!pulling_ || std::ranges::any_of(running_, same_job)) {
    return fleet.tickets.PutBack(execution->ticket(), pulling_ ? 500ms : 0ms);
  }
  running_.push_back(execution);
  lock.unlock();
  // Nothing more is pulled until it is known whether this one must run alone.
  std::promise<void> claimed;
  const std::future<void> known = claimed.get_future();
  std::thread([this, execution, claimed = std::move(claimed)]() mutable {
    Work(execution, claimed);
  }).detach();
  known.wait();
}

void Dispatcher::Work(const ExecutionPtr& execution, std::promise<void>& claimed) {
  const bool ours = execution->Claim([&] {
    std::unique_lock lock(mutex_);
    alone_ = execution.get();
    woken_.wait(lock, [&] { return running_.size() == 1; });
  });
  claimed.set_value();
  if (ours) {
    changed_();
    execution->Run();
  }
  {
    const std::lock_guard lock(mutex_);
    std::erase(running_, execution);
    if (alone_ == execution.get()) alone_ = nullptr;
    woken_.notify_all();
  }
  if (ours) changed_();
}

void Dispatcher::KeepTickets() {
  for (;; std::this_thread::sleep_for(worker_.fleet.settings.beat())) {
    for (const ExecutionPtr& execution : Running()) {
      if (!execution->assists()) worker_.fleet.tickets.Extend(execution->ticket());
      execution->Look();
    }
  }
}

void Dispatcher::StopPulling() {
  const std::lock_guard lock(mutex_);
  pulling_ = false;
  for (const ExecutionPtr& execution : running_) {
    if (execution->assists()) execution->Surrender();
  }
  woken_.notify_all();
}

void Dispatcher::SurrenderAll() {
  for (const ExecutionPtr& execution : Running()) execution->Surrender();
}

bool Dispatcher::AwaitIdle(Deadline deadline) {
  std::unique_lock lock(mutex_);
  return woken_.wait_until(lock, deadline, [&] { return running_.empty(); });
}

}  // namespace blastcell::cluster

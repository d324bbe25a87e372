#include "server/cluster/dispatcher.h"

#include <ranges>

#include "engine/sandbox/admission.h"

namespace blastcell::cluster {
namespace {

constexpr uint64_t kMemoryForAJob = 256 << 20;
constexpr Millis kIdlePull = 2s;  // The bell does not ring for a ticket that comes again.
// An idle worker with the template cached gets a head start.
constexpr Millis kDelayPerJob = 10ms;
constexpr Millis kDelayIfCold = 100ms;

}  // namespace

Dispatcher::Dispatcher(Workshop shop, size_t slots, std::function<void()> changed)
    : shop_(std::move(shop)), slots_(slots), changed_(std::move(changed)) {
  shop_.fleet.switchboard.OnCall("look", [this](const Json& request) {
    for (const AttemptPtr& attempt : Running()) {
      if (attempt->job() == Text(request, "job")) attempt->Look();
    }
    return Json();
  });
}

Status Dispatcher::Start(bool with_kvm) {
  lanes_ = Tickets::Lanes(with_kvm);
  for (const std::string& lane : lanes_) due_[lane] = Now();
  Subscription bell = TRY(shop_.fleet.tickets.Bell());
  std::thread(&Dispatcher::Listen, this, std::move(bell)).detach();
  std::thread(&Dispatcher::PullAll, this).detach();
  std::thread(&Dispatcher::KeepTickets, this).detach();
  return {};
}

bool Dispatcher::HasRoom() const {
  return sandbox::HostHasRoom(shop_.lab.settings(), kMemoryForAJob);
}

std::vector<Dispatcher::AttemptPtr> Dispatcher::Running() {
  const std::lock_guard lock(mutex_);
  return running_;
}

std::vector<std::string> Dispatcher::Jobs() {
  std::vector<std::string> ids;
  for (const AttemptPtr& attempt : Running()) ids.push_back(attempt->job());
  return ids;
}

void Dispatcher::Listen(const Subscription& bell) {
  for (;;) {
    const auto message = bell.Next(1h);
    if (!message) continue;
    const Json news = ParseJson(message->data).value_or(Json());
    const std::vector<std::string> warm = shop_.fleet.depot.Warm();
    const std::string wanted = Text(news, "template");
    const bool cold = wanted.empty() ? warm.empty() : std::ranges::count(warm, wanted) == 0;
    const std::lock_guard lock(mutex_);
    const auto lane = due_.find(Text(news, "lane"));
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
    auto ticket = shop_.fleet.tickets.Pull(*lane);
    if (ticket) Take(std::move(*ticket));
    lock.lock();
    if (ticket) due_[*lane] = std::min(due_[*lane], After(kDelayPerJob * std::ssize(running_)));
  }
}

void Dispatcher::Take(Tickets::Ticket ticket) {
  Fleet& fleet = shop_.fleet;
  const auto attempt = std::make_shared<Attempt>(shop_, std::move(ticket));
  const Json& body = attempt->ticket().body;
  if (attempt->is_help() && !fleet.switchboard.Call(Text(body, "run"), "offer", body, 1s)) {
    return fleet.tickets.Done(attempt->ticket());
  }
  std::unique_lock lock(mutex_);
  const auto same_job = [&](const AttemptPtr& other) { return other->job() == attempt->job(); };
  if (!pulling_ || std::ranges::any_of(running_, same_job)) {
    return fleet.tickets.PutBack(attempt->ticket(), pulling_ ? 500ms : 0ms);
  }
  running_.push_back(attempt);
  lock.unlock();
  // Nothing more is pulled until it is known whether this one must run alone.
  std::promise<void> claimed;
  const std::future<void> known = claimed.get_future();
  std::thread([this, attempt, claimed = std::move(claimed)]() mutable {
    Work(attempt, claimed);
  }).detach();
  known.wait();
}

void Dispatcher::Work(const AttemptPtr& attempt, std::promise<void>& claimed) {
  const bool ours = attempt->Claim([&] {
    std::unique_lock lock(mutex_);
    alone_ = attempt.get();
    woken_.wait(lock, [&] { return running_.size() == 1; });
  });
  claimed.set_value();
  if (ours) {
    changed_();
    attempt->Run();
  }
  {
    const std::lock_guard lock(mutex_);
    std::erase(running_, attempt);
    if (alone_ == attempt.get()) alone_ = nullptr;
    woken_.notify_all();
  }
  if (ours) changed_();
}

void Dispatcher::KeepTickets() {
  for (;; std::this_thread::sleep_for(shop_.fleet.settings.beat())) {
    for (const AttemptPtr& attempt : Running()) {
      if (!attempt->is_help()) shop_.fleet.tickets.Extend(attempt->ticket());
      attempt->Look();
    }
  }
}

void Dispatcher::StopPulling() {
  const std::lock_guard lock(mutex_);
  pulling_ = false;
  for (const AttemptPtr& attempt : running_) {
    if (attempt->is_help()) attempt->Surrender();
  }
  woken_.notify_all();
}

void Dispatcher::SurrenderAll() {
  for (const AttemptPtr& attempt : Running()) attempt->Surrender();
}

bool Dispatcher::AwaitIdle(Deadline deadline) {
  std::unique_lock lock(mutex_);
  return woken_.wait_until(lock, deadline, [&] { return running_.empty(); });
}

}  // namespace blastcell::cluster

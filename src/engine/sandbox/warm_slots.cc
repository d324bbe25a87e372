#include "engine/sandbox/warm_slots.h"

#include <algorithm>

#include "base/guarded.h"
#include "base/text.h"
#include "engine/sandbox/admission.h"

namespace blastcell::sandbox {
namespace {

constexpr size_t kWarmTemplates = 2;
constexpr Millis kShelfLife = 10min;

// A warm-up only moves work to an earlier time, so it must not take a processor from a guest.
bool HasIdleProcessor() {
  for (int look = 0; look < 5; ++look) {
    std::this_thread::sleep_for(10ms);
    const std::vector<std::string> load = Split(ReadFile("/proc/loadavg").value_or(""), ' ');
    // The fourth figure begins with the threads that can run, of which this is one.
    if (load.size() < 4 ||
        std::strtoul(load[3].c_str(), nullptr, 10) > std::thread::hardware_concurrency()) {
      return false;
    }
  }
  return true;
}

}  // namespace

WarmSlots::WarmSlots(const LabSettings& settings, Starter start)
    : settings_(settings), start_(std::move(start)), worker_(&WarmSlots::Stock, this) {}

void WarmSlots::Stop() {
  std::unique_lock lock(mutex_);
  stopping_ = true;
  const std::function<void()> interrupt = interrupt_;
  lock.unlock();
  changed_.notify_all();
  if (interrupt) interrupt();
  if (worker_.joinable()) worker_.join();
}

InstancePtr WarmSlots::Take(const std::string& snapshot) {
  const std::lock_guard lock(mutex_);
  for (const Shelf& shelf : shelves_) {
    if (shelf.snapshot->id == snapshot) return shelf.pool->Take(snapshot, {});
  }
  return nullptr;
}

void WarmSlots::Restock(const Snapshot& snapshot, WarmUp warm_up) {
  const std::lock_guard lock(mutex_);
  const auto is_its = [&](const Shelf& shelf) { return shelf.snapshot->id == snapshot.id; };
  if (const auto found = std::ranges::find_if(shelves_, is_its); found != shelves_.end()) {
    shelves_.splice(shelves_.begin(), shelves_, found);
  } else {
    shelves_.push_front(
        {.snapshot = std::make_shared<Snapshot>(snapshot),
         .pool = std::make_shared<VmmPool>(VmmPool::Settings{.keeps_links = false})});
  }
  shelves_.front().warm_up = std::move(warm_up);
  shelves_.front().expires = After(kShelfLife);
  changed_.notify_all();
}

void WarmSlots::Settle(const std::function<bool(const std::string&)>& is_gone) {
  std::unique_lock lock(mutex_);
  Drop(lock, [&](const Shelf& shelf) { return is_gone(shelf.snapshot->id); });
  changed_.notify_all();
  changed_.wait_for(lock, 30s, [&, before = pauses_] { return pauses_ != before; });
}

bool WarmSlots::HasRoomOn(const Shelf& shelf) const {
  return !shelf.has_failed && shelf.pool->size() < settings_.slots;
}

void WarmSlots::Drop(std::unique_lock<std::mutex>& lock,
                     const std::function<bool(const Shelf&)>& unwanted) {
  std::list<Shelf> dropped;
  for (auto at = shelves_.begin(); at != shelves_.end();) {
    const auto shelf = at++;
    if (unwanted(*shelf)) dropped.splice(dropped.end(), shelves_, shelf);
  }
  if (dropped.empty()) return;
  lock.unlock();
  dropped.clear();
  lock.lock();
}

// Deleting the guest is what puts its VMM in the pool.
bool WarmSlots::Fill(const Shelf& shelf) {
  const Expected<Guest> guest =
      start_(shelf.snapshot, {.network = {.mode = "none"}, .patience = 0ms, .vmms = shelf.pool});
  if (!guest) return false;
  std::unique_lock lock(mutex_);
  interrupt_ = guest->remove;
  const bool goes_on = !stopping_;
  lock.unlock();
  const bool warm = goes_on && Guarded([&] { return shelf.warm_up(*guest->sandbox); });
  guest->remove();
  lock.lock();
  interrupt_ = nullptr;
  return warm && shelf.pool->size() > 0;
}

void WarmSlots::Stock() {
  std::unique_lock lock(mutex_);
  while (!stopping_) {
    size_t count = 0;
    Drop(lock,
         [&](const Shelf& shelf) { return ++count > kWarmTemplates || Now() > shelf.expires; });
    const auto found = std::ranges::find_if(shelves_, std::bind_front(&WarmSlots::HasRoomOn, this));
    const bool is_wanted = found != shelves_.end();
    if (is_wanted) {
      const std::shared_ptr<VmmPool> pool = found->pool;
      Shelf order = *found;
      order.pool = std::make_shared<VmmPool>(pool->settings());  // Or it would take a warm one.
      const std::string& id = order.snapshot->id;
      lock.unlock();
      const bool can =
          HostHasRoom(settings_, 4 * ExpectedMemory(order.snapshot->lineage.machine)) &&
          HasIdleProcessor();
      const bool filled = can && Fill(order);
      if (InstancePtr slot = filled ? order.pool->Take(id, {}) : nullptr) pool->Put(id, slot);
      lock.lock();
      for (Shelf& shelf : shelves_) shelf.has_failed |= shelf.pool == pool && can && !filled;
      if (can) continue;
    }
    ++pauses_;
    changed_.notify_all();
    if (!stopping_) changed_.wait_for(lock, is_wanted ? 250ms : 1min);
  }
}

}  // namespace blastcell::sandbox

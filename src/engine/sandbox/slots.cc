#include "engine/sandbox/slots.h"

#include <algorithm>

namespace blastcell::sandbox {
namespace {

constexpr size_t kShapes = 2;
constexpr int kDismantlers = 4;  // The kernel makes them wait more than work.
constexpr size_t kMaxBacklog = 64;

}  // namespace

Slots::Slots(size_t per_shape, Assembler assemble)
    : per_shape_(per_shape), assemble_(std::move(assemble)) {
  workers_.emplace_back(&Slots::Stock, this);
  for (int n = 0; n < kDismantlers; ++n) workers_.emplace_back(&Slots::Dismantle, this);
}

Slots::~Slots() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  changed_.notify_all();
  for (std::thread& worker : workers_) worker.join();
}

Slots::Shelf* Slots::FindShelf(const Shape& shape) {
  const auto found = std::ranges::find(shelves_, shape, &Shelf::shape);
  return found == shelves_.end() ? nullptr : &*found;
}

Slots::Shelf* Slots::ShelfToFill() {
  for (Shelf& shelf : shelves_) {
    if (shelf.wanted && shelf.instances.size() < per_shape_) return &shelf;
  }
  return nullptr;
}

InstancePtr Slots::Take(const Shape& shape) {
  const std::lock_guard lock(mutex_);
  Shelf* shelf = FindShelf(shape);
  while (shelf != nullptr && !shelf->instances.empty()) {
    InstancePtr instance = std::move(shelf->instances.front());
    shelf->instances.pop_front();
    // Refilling now would compete with the restore; Restock follows it.
    shelf->wanted = false;
    if (!instance->Ended()) return instance;
    discarded_.push_back(std::move(instance));
    changed_.notify_all();
  }
  return nullptr;
}

void Slots::Restock(const Shape& shape) {
  const std::lock_guard lock(mutex_);
  const auto found = std::ranges::find(shelves_, shape, &Shelf::shape);
  if (found == shelves_.end()) {
    shelves_.push_front({shape});
  } else {
    shelves_.splice(shelves_.begin(), shelves_, found);
  }
  shelves_.front().wanted = true;
  if (shelves_.size() > kShapes) {
    std::ranges::move(shelves_.back().instances, std::back_inserter(discarded_));
    shelves_.pop_back();
  }
  changed_.notify_all();
}

void Slots::Discard(InstancePtr instance) {
  const std::lock_guard lock(mutex_);
  // Behind a long queue the caller does the work itself, as `instance` goes out of scope.
  if (discarded_.size() < kMaxBacklog) discarded_.push_back(std::move(instance));
  changed_.notify_all();
}

void Slots::Settle() {
  std::unique_lock lock(mutex_);
  changed_.wait_for(
      lock, 30s, [&] { return at_work_ == 0 && discarded_.empty() && ShelfToFill() == nullptr; });
}

void Slots::Stock() {
  std::unique_lock lock(mutex_);
  for (;;) {
    changed_.wait(lock, [&] { return stopping_ || ShelfToFill() != nullptr; });
    if (stopping_) return;
    const Shape shape = ShelfToFill()->shape;
    ++at_work_;
    lock.unlock();
    Expected<InstancePtr> instance = assemble_(shape);
    lock.lock();
    --at_work_;
    Shelf* shelf = FindShelf(shape);
    if (instance) {
      (shelf != nullptr ? shelf->instances : discarded_).push_back(std::move(*instance));
    } else if (shelf != nullptr) {
      shelf->wanted = false;  // The next create will meet the same error, and report it.
    }
    changed_.notify_all();
  }
}

void Slots::Dismantle() {
  std::unique_lock lock(mutex_);
  for (;;) {
    changed_.wait(lock, [&] { return stopping_ || !discarded_.empty(); });
    if (discarded_.empty()) return;
    InstancePtr instance = std::move(discarded_.front());
    discarded_.pop_front();
    ++at_work_;
    lock.unlock();
    instance.reset();
    lock.lock();
    --at_work_;
    changed_.notify_all();
  }
}

}  // namespace blastcell::sandbox

#pragma once
#include <condition_variable>
#include <list>
#include <thread>

#include "engine/sandbox/instance.h"
#include "engine/sandbox/lab.h"

namespace blastcell::sandbox {

// Keeps paused VMMs for the templates that are in use. Each has run the lab's own warm-up and has
// been rewound, so it has translated code that its one sandbox will need. Thread-safe.
class WarmSlots {
 public:
  // A sandbox that no caller can see, and what deletes it. That may be called twice.
  struct Guest {
    SandboxPtr sandbox;
    std::function<void()> remove;
  };
  using Starter = std::function<Expected<Guest>(const SnapshotPtr&, Options)>;
  WarmSlots(const LabSettings& settings, Starter start);
  ~WarmSlots() { Stop(); }
  void Stop();  // Once it returns, `start` is no longer called.

  InstancePtr Take(const std::string& snapshot);  // Null if none is ready.
  void Restock(const Snapshot& snapshot, WarmUp warm_up);
  // Drops the slots of the snapshots that are gone, and waits for as long as others are filled.
  void Settle(const std::function<bool(const std::string& snapshot)>& is_gone);

 private:
  struct Shelf {
    SnapshotPtr snapshot;  // A copy, so that the template may be deleted.
    WarmUp warm_up;
    Deadline expires;
    std::shared_ptr<VmmPool> pool;
    bool has_failed = false;
  };
  [[nodiscard]] bool HasRoomOn(const Shelf& shelf) const;
  void Drop(std::unique_lock<std::mutex>& lock, const std::function<bool(const Shelf&)>& unwanted);
  bool Fill(const Shelf& shelf);
  void Stock();

  const LabSettings& settings_;
  const Starter start_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::list<Shelf> shelves_;  // The most recently used first.
  std::function<void()> interrupt_;
  uint64_t pauses_ = 0;  // How often there was nothing to do, or no time to do it in.
  bool stopping_ = false;
  std::thread worker_;
};

}  // namespace blastcell::sandbox

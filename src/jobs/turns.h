#pragma once
#include <mutex>
#include <shared_mutex>

namespace blastcell::jobs {

// A job's tasks run side by side, but one that was starved is tried again with the others out of
// its way, since they may be what took the processors.
class Turns {
 public:
  auto Take(bool alone, const auto& task) {
    std::unique_lock queue(queue_);  // Keeps new tasks from passing one that waits to be alone.
    if (alone) {
      const std::unique_lock turn(running_);
      return task();
    }
    const std::shared_lock turn(running_);
    queue.unlock();
    return task();
  }

 private:
  std::mutex queue_;
  std::shared_mutex running_;
};

}  // namespace blastcell::jobs

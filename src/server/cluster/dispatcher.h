#pragma once
#include <future>

#include "server/cluster/execution.h"

namespace blastcell::cluster {

// Pulls tickets while this worker has a slot and the memory for one, and runs each on a thread.
// Once started, it must last until the process ends. Thread-safe.
class Dispatcher {
 public:
  Dispatcher(WorkerContext worker, size_t slots, std::function<void()> changed);
  Status Start(bool with_kvm);

  void StopPulling();
  void SurrenderAll();
  bool AwaitIdle(Deadline deadline);
  std::vector<std::string> Jobs();  // That it runs or assists with.
  [[nodiscard]] bool HasRoom() const;

 private:
  using ExecutionPtr = std::shared_ptr<Execution>;
  std::vector<ExecutionPtr> Running();
  void Listen(const Subscription& notices);
  void PullAll();
  void Take(Tickets::Ticket ticket);
  void Work(const ExecutionPtr& execution, std::promise<void>& claimed);
  void KeepTickets();

  WorkerContext worker_;
  const size_t slots_;
  const std::function<void()> changed_;
  std::vector<std::string> lanes_;
  std::mutex mutex_;
  std::condition_variable woken_;
  std::vector<ExecutionPtr> running_;
  std::map<std::string, Deadline> due_;  // When each lane is next worth a pull.
  const Execution* alone_ = nullptr;
  bool pulling_ = true;
};

}  // namespace blastcell::cluster

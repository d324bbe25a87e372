#include "jobs/spread.h"

#include <algorithm>
#include <mutex>
#include <optional>
#include <thread>
#include <vector>

#include "base/guarded.h"

namespace blastcell::jobs {

Status Spread(const Tasks& tasks, WorkerPool* pool) {
  std::mutex mutex;
  size_t begun = 0;
  Status status;
  const auto next = [&]() -> std::optional<size_t> {
    const std::lock_guard lock(mutex);
    if (begun == tasks.count || !status || (tasks.should_stop && tasks.should_stop())) {
      return std::nullopt;
    }
    return begun++;
  };
  const auto run_tasks = [&](const Performer& remote) -> Status {
    while (const std::optional<size_t> task = next()) {
      if (remote && Guarded([&] { return tasks.delegate(*task, remote); })) continue;
      TRY(tasks.run(*task));
      if (remote) break;
    }
    return {};
  };
  const auto work = [&](const Performer& remote) {
    const Status ran = Guarded([&] { return run_tasks(remote); });
    const std::lock_guard lock(mutex);
    if (!ran && status) status = ran;
  };
  {
    const bool shared = pool != nullptr && tasks.delegate;
    const auto offer = shared ? pool->Distribute({tasks.count, tasks.brief, work}) : nullptr;
    std::vector<std::jthread> threads(std::min(tasks.count, std::max<size_t>(tasks.threads, 1)));
    for (std::jthread& thread : threads) thread = std::jthread(work, nullptr);
  }
  return status;
}

}  // namespace blastcell::jobs

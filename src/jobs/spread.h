#pragma once
#include <functional>
#include <string>

#include "jobs/worker_pool.h"

namespace blastcell::jobs {

// Independent tasks, numbered from 0. The functions are called from many threads at once.
struct Tasks {
  size_t count = 0;
  size_t threads = 1;  // On this host.
  std::function<Status(size_t task)> run;
  // Asked before each task is handed out, by one thread at a time. May be empty.
  std::function<bool()> should_stop;

  // For a cluster. `brief` is what every assisting worker needs to know, and is called only if one
  // comes. `delegate` has a task done through `remote`. If it fails, the task is run here, and that
  // worker is given no more.
  std::function<Expected<std::string>()> brief;
  std::function<Status(size_t task, const Performer& remote)> delegate;
};

// Hands out the tasks in order, to threads here and to the idle workers of `pool`, which may be
// null. Returns once none is running. After an error or an exception from `run`, no further task is
// begun, and the first such error is the result.
Status Spread(const Tasks& tasks, WorkerPool* pool);

}  // namespace blastcell::jobs

#pragma once
#include <functional>
#include <memory>

#include "jobs/job.h"
#include "jobs/kind.h"
#include "server/cluster/fleet.h"

namespace blastcell::cluster {

// A host's part in a cluster: its lease, its jobs and its sandboxes. If it loses the lease, it
// ends the process with status 3, and so every guest. It must last until the process ends.
class Worker {
 public:
  struct Options {
    std::string name;
    size_t slots = 1;
    Millis drain_time{};  // For running jobs to finish in.
    Path socket;          // Of this process's API, to which calls on its sandboxes are passed.
    std::function<void()> drained;
  };

  // Takes the worker's name, and gives `lab` what it needs to be opened as a member.
  static Expected<std::unique_ptr<Worker>> Enlist(Fleet& fleet, Options options,
                                                  sandbox::LabSettings& lab);
  virtual ~Worker() = default;

  virtual Status Start(jobs::Facilities facilities, jobs::Kinds kinds) = 0;
  // In the background: finishes or gives back its jobs, and moves its sandboxes.
  virtual void Drain() = 0;
  virtual void Leave() = 0;  // At once. Its jobs go back to the queue, and its guests are deleted.
};

}  // namespace blastcell::cluster

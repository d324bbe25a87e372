#pragma once
#include <functional>
#include <memory>
#include <string>

#include "base/files.h"

// Lets a job hand independent tasks to idle workers. Briefs, tasks and results are the job's own
// bytes. The job also works on its tasks itself, so it never waits for help.
namespace blastcell::jobs {

// Does one task, and leaves the files that go with its result below `folder`.
using Performer = std::function<Expected<std::string>(const std::string& task, const Path& folder)>;

class WorkerPool {
 public:
  struct Offer {
    size_t tasks = 0;
    // What every helper needs to know. Called once, and only if a helper comes.
    std::function<Expected<std::string>()> brief;
    // Runs on a new thread for each task that a helper can do at once, and returns when no task
    // is left. A task that `remote` fails is still to be done, and that helper is gone.
    std::function<void(const Performer& remote)> work;
  };

  virtual ~WorkerPool() = default;
  // Dropping the result ends the offer, and waits for every `work` to return.
  [[nodiscard]] virtual std::shared_ptr<void> Distribute(Offer offer) = 0;
};

// The helper's side: does tasks, so many at once, until there are no more.
using TaskLoop = std::function<void(size_t at_once, const Performer& perform)>;

}  // namespace blastcell::jobs

#pragma once
#include <set>
#include <string>

#include "behaviour/activity.h"
#include "jobs/job.h"

namespace blastcell::detonate {

// Tells a run's programs and traffic as they happen. Each is told once, and at most kMaxEvents of
// either kind.
class LiveProgress {
 public:
  static constexpr size_t kMaxEvents = 200;

  explicit LiveProgress(const jobs::Context& context) : context_(context) {}
  // Cheap enough to call at every event. `link` may be null.
  void Poll(const behaviour::Activity& activity, network::Link* link);
  void Tell(const behaviour::Activity& activity);
  void Tell(const model::Traffic& traffic);

 private:
  void Say(model::ProgressEvent event);

  const jobs::Context& context_;
  std::set<std::string> processes_;
  std::set<std::string> traffic_;
  Deadline next_processes_;
  Deadline next_traffic_;
};

}  // namespace blastcell::detonate

#pragma once
#include <set>
#include <string>

#include "base/json_fwd.h"
#include "base/log.h"
#include "engine/network/internet.h"
#include "jobs/detonate/activity.h"

namespace blastcell::detonate {

// Tells a run's programs and traffic as they happen, in progress lines that begin with "process: "
// and "network: ". Each is told once, and at most kMaxLines of either kind.
class Narrator {
 public:
  static constexpr size_t kMaxLines = 200;

  explicit Narrator(const Progress& progress) : progress_(progress) {}
  // Cheap enough to call at every event. `link` may be null.
  void Poll(const Activity& activity, network::Link* link);
  void Tell(const Activity& activity);
  void Tell(const Json& network);

 private:
  void Say(std::set<std::string>& told, const char* kind, const std::string& line);

  const Progress& progress_;
  std::set<std::string> processes_;
  std::set<std::string> traffic_;
  Deadline next_processes_;
  Deadline next_traffic_;
};

}  // namespace blastcell::detonate

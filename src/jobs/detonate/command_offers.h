#pragma once
#include <map>

#include "behaviour/activity.h"
#include "engine/network/internet.h"

namespace blastcell::detonate {

// Finds out whether a waiting sample obeys its peer or a caller, by giving it a marked command.
class CommandOffers {
 public:
  static constexpr size_t kMaxPorts = 16;

  // For a guest that has come to rest. Each TCP port that it listens on is called once.
  void Make(const behaviour::Activity& activity, network::Link& link);

 private:
  std::map<int, Fd> calls_;  // By port. They stay open, so that an answer does not fail.
};

}  // namespace blastcell::detonate

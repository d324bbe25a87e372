#pragma once
#include <set>

#include "behaviour/activity.h"
#include "jobs/triage/judge/attempt_evidence.h"
#include "jobs/triage/judge/version_evidence.h"

// A hit must be the target's doing, and a miss the target's answer. One traced attempt tells.
namespace blastcell::triage {

inline constexpr char kPocFolder[] = "/opt/poc";  // In the guest.

// What the target consists of, in its guest.
struct TargetParts {
  std::set<std::string> files;
  std::set<int> ports;  // That its services listen on, as are the next.
  std::set<std::string> sockets;
  bool own_service = false;  // It has a `start` itself, and not only from its parent template.
  bool everywhere = false;   // It is the kernel or the whole root, which every program uses.

  [[nodiscard]] bool Has(const std::string& path) const;
  [[nodiscard]] bool empty() const {
    return files.empty() && ports.empty() && sockets.empty() && !everywhere && !own_service;
  }
};

// All that was seen in that attempt. With a peer, it is all from the peer.
struct Witness {
  behaviour::Activity activity;
  model::Traffic traffic;
  PocRun poc;
  bool has_peer = false;
  bool kernel_died = false;
  std::set<uint32_t> busy;  // The processes that were computing when the time ran out.
};

Reach JudgeReach(const TargetParts& target, const Oracle& oracle, const Witness& seen);

}  // namespace blastcell::triage

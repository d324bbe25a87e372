#pragma once
#include <vector>

#include "base/fd.h"
#include "protocol/messages.h"

// What the host's commands, files and ports are those of. That is the guest itself, except in a
// firmware's stand-in, which links guest/firmware/standin/target.cc in place of target.cc.
namespace blastcell::guest {

protocol::Command OnTarget(protocol::Command command);
std::vector<uint32_t> TargetAddresses();  // IPv4, in the host's byte order.

// While one lives, paths are the target's.
class TargetRoot {
 public:
  TargetRoot();
  TargetRoot(const TargetRoot&) = delete;
  TargetRoot& operator=(const TargetRoot&) = delete;
  ~TargetRoot();

 private:
  Fd home_;  // If the root was changed.
};

}  // namespace blastcell::guest

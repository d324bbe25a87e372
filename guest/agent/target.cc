#include "guest/agent/target.h"

#include <netinet/in.h>

namespace blastcell::guest {

protocol::Command OnTarget(protocol::Command command) { return command; }

std::vector<uint32_t> TargetAddresses() { return {INADDR_LOOPBACK}; }

TargetRoot::TargetRoot() = default;

TargetRoot::~TargetRoot() = default;

}  // namespace blastcell::guest

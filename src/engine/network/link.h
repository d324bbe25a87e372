#pragma once
#include <memory>

#include "engine/network/authority.h"
#include "engine/network/egress.h"
#include "engine/network/internet.h"

namespace blastcell::network {

// What a link needs of its Internet, which it may outlive.
struct Shared {
  std::shared_ptr<Authority> authority;
  std::shared_ptr<const EgressPolicy> policy;
  Path scratch;
};

Expected<std::shared_ptr<Link>> PrepareLink(Shared shared);

}  // namespace blastcell::network

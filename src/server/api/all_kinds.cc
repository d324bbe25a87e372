#include "server/api/all_kinds.h"

#include "jobs/replay/replay.h"

namespace blastcell::api {

#define ENTRY(Name) jobs::Kind Name##Kind();
#include "api_kinds.inc"
#undef ENTRY

const jobs::Kinds& AllKinds() {
  static const jobs::Kinds* const all = [] {
    auto* kinds = new jobs::Kinds();  // Threads may outlive main.
#define ENTRY(Name) kinds->push_back(Name##Kind());
#include "api_kinds.inc"
#undef ENTRY
    kinds->push_back(replay::KindFor(*kinds));
    return kinds;
  }();
  return *all;
}

}  // namespace blastcell::api

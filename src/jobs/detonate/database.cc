#include "jobs/detonate/database.h"

#include "engine/network/decoy.h"

namespace blastcell::detonate {

Expected<jobs::Guest> LinkDatabase(const jobs::Context& context, const sandbox::SnapshotPtr& from,
                                   const sandbox::Sandbox& guest) {
  jobs::Guest database = TRY(jobs::StartGuest(context, from, {.ttl = guest.Describe().ttl}));
  const std::shared_ptr<network::Link> link = guest.Network();
  if (!link) return Fail(Fault::kLab, "the sandbox was taken away before the run");
  TRY(link->AddPeer(network::decoy::kHost, [peer = database.weak()] {
    const sandbox::SandboxPtr box = peer.lock();
    return box ? box->Network() : nullptr;
  }));
  return database;
}

}  // namespace blastcell::detonate

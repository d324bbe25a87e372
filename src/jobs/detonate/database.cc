#include "jobs/detonate/database.h"

#include "engine/network/decoy.h"

namespace blastcell::detonate {

Expected<sandbox::ScopedSandbox> LinkDatabase(jobs::Context& context,
                                              const sandbox::SnapshotPtr& from,
                                              const sandbox::Sandbox& guest) {
  const sandbox::Options options{.ttl = guest.Describe().ttl,
                                 .metadata = {{"job", context.id}},
                                 .network = {.mode = "none"},
                                 .patience = 10min,
                                 .progress = context.progress};
  const sandbox::SandboxPtr made = TRY(context.lab.Create(from, options));
  sandbox::ScopedSandbox database(context.lab, made);
  const std::shared_ptr<network::Link> link = guest.Network();
  if (!link) return Fail(Fault::kLab, "the sandbox was taken away before the run");
  TRY(link->AddPeer(network::decoy::kHost, [peer = std::weak_ptr(made)] {
    const sandbox::SandboxPtr box = peer.lock();
    return box ? box->Network() : nullptr;
  }));
  return database;
}

}  // namespace blastcell::detonate

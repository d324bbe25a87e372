#include "api/links.h"

namespace blastcell::api {

Expected<std::shared_ptr<network::Link>> LinkOf(const sandbox::Sandbox& box) {
  if (auto link = box.Network()) return link;
  return Fail(Fault::kConflict, box.id(), " has no network while it is ",
              NameOf(box.Describe().state));
}

Status Connect(const sandbox::Sandbox& from, const std::string& name,
               const sandbox::SandboxPtr& to) {
  if (to->id() == from.id()) return Fail(Fault::kBadInput, "a sandbox cannot be linked to itself");
  const auto link = TRY(LinkOf(from));
  return link->AddPeer(name, [peer = std::weak_ptr(to)] {
    const sandbox::SandboxPtr box = peer.lock();
    return box ? box->Network() : nullptr;
  });
}

}  // namespace blastcell::api

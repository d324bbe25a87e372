// A cell's callbacks and private links, which outlast the link that a hibernation ends.
#include <algorithm>

#include "engine/network/address.h"
#include "engine/sandbox/cell.h"

namespace blastcell::sandbox {

Status Cell::AddPeer(const std::string& name, const std::string& sandbox) {
  const std::lock_guard changing(lifecycle_);
  const auto link = Network();
  if (!link) {
    return Fail(Fault::kConflict, id_, " has no network while it is ", NameOf(Describe().state));
  }
  TRY(link->AddPeer(name, std::bind_front(services_.link_of, sandbox)));
  peers_[network::CanonicalHost(name)] = sandbox;
  return {};
}

void Cell::NoteRoutes(network::Link& link) {
  const model::Traffic traffic = link.Report();
  callbacks_.clear();
  for (const model::CallbackRecord& callback : traffic.callbacks) {
    callbacks_.push_back(
        {callback.host == "*" ? "" : callback.host, static_cast<uint16_t>(callback.port)});
  }
  std::erase_if(
      peers_, [&](const auto& peer) { return std::ranges::count(traffic.links, peer.first) == 0; });
}

Status Cell::RestoreRoutes(network::Link& link) const {
  for (const network::Callback& callback : callbacks_) TRY(link.AddCallback(callback));
  for (const auto& [name, sandbox] : peers_) {
    TRY(link.AddPeer(name, std::bind_front(services_.link_of, sandbox)));
  }
  return {};
}

}  // namespace blastcell::sandbox

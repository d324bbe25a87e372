#include "jobs/detonate/judge/trace.h"

#include <set>

#include "behaviour/program.h"

namespace blastcell::detonate {

void DropResolverProbes(behaviour::Activity& activity, const model::Traffic& network) {
  std::set<std::string> silent;
  for (const model::Lookup& lookup : network.dns) {
    silent.insert(lookup.answers.begin(), lookup.answers.end());
  }
  for (const model::Connection& connection : network.connections) {
    if (connection.protocol == model::Transport::kUdp) silent.erase(connection.address);
  }
  std::erase_if(activity.sockets, [&](const behaviour::SocketEvent& event) {
    return event.protocol == model::SocketProtocol::kUdp &&
           event.action == model::SocketAction::kConnect && silent.contains(event.address);
  });
}

bool LoadedKernelModule(const behaviour::Activity& activity) {
  return !behaviour::LoadsOnlyStockModules(activity) &&
         std::ranges::any_of(activity.calls, [](const behaviour::CallEvent& call) {
           return call.name.ends_with("init_module") && call.error == 0;
         });
}

}  // namespace blastcell::detonate

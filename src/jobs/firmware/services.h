#pragma once
#include <string>
#include <vector>

#include "jobs/firmware/watch.h"

namespace blastcell::firmware {

struct ProbedService : Service {
  std::string reachable_at;  // Now, after any intervention. Empty: nowhere.
};

// Probes, from both sides, each TCP port that `survey` shows to be listening.
Expected<std::vector<ProbedService>> ProbeServices(sandbox::Sandbox& guest, const Watch& watch,
                                                   const device::Survey& survey);
// Lets the LAN through the firewall, if that blocks a service, and probes again. Returns whether.
Expected<bool> OpenFirewall(sandbox::Sandbox& guest, const device::Interface& lan,
                            std::vector<ProbedService>& services);

}  // namespace blastcell::firmware

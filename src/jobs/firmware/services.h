#pragma once
#include <string>
#include <vector>

#include "jobs/firmware/watch.h"

namespace blastcell::firmware {

struct ProbedService : Service {
  std::string reachable_at;  // Now, after any intervention. Empty: nowhere.
  std::string start_page;    // Each answer from "/" on, with its head.
};

// Probes, from both sides, each TCP port and each usual UDP port that `survey` shows to be
// listening. Those that are left at the deadline stay without `lan` and `wan`.
Expected<std::vector<ProbedService>> ProbeServices(sandbox::Sandbox& guest, const Watch& watch,
                                                   const device::Survey& survey, Deadline deadline);
// Lets the LAN through the firewall, if that blocks a service, and probes again. Returns whether.
Expected<bool> OpenFirewall(sandbox::Sandbox& guest, const device::Interface& lan,
                            std::vector<ProbedService>& services, Deadline deadline);

}  // namespace blastcell::firmware

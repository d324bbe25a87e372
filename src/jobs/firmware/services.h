#pragma once
#include <optional>
#include <string>
#include <vector>

#include "jobs/firmware/watch.h"

namespace blastcell::firmware {

// One listening port of the device.
struct Service {
  std::string protocol;
  uint16_t port = 0;
  std::string process;
  std::vector<std::string> addresses;
  // With the firewall intact: "open", "blocked" or "not_bound". Empty: not probed.
  std::string lan;
  std::string wan;
  std::string reachable_at;  // Now, after any intervention. Empty: nowhere.
  std::optional<int> http_status;
  std::vector<std::string> needs;  // The interventions without which it was out of reach.
};

// Probes, from both sides, each TCP port that `survey` shows to be listening.
Expected<std::vector<Service>> ProbeServices(sandbox::Sandbox& guest, const Watch& watch,
                                             const device::Survey& survey);
// Lets the LAN through the firewall, if that blocks a service, and probes again. Returns whether.
Expected<bool> OpenFirewall(sandbox::Sandbox& guest, const device::Interface& lan,
                            std::vector<Service>& services);

Json ToJson(const std::vector<Service>& services);

}  // namespace blastcell::firmware

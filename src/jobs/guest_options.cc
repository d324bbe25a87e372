#include "jobs/guest_options.h"

#include "engine/network/internet.h"

namespace blastcell::jobs {

Expected<network::Settings> NetworkOptions::NetworkSettings() const {
  const network::Settings settings{.mode = network, .allow = allow, .profile = net_profile};
  TRY(network::Validate(settings));
  return settings;
}

}  // namespace blastcell::jobs

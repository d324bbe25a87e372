#pragma once
#include <optional>
#include <string>

#include "base/json.h"
#include "jobs/firmware/services.h"
#include "jobs/firmware/settings.h"

namespace blastcell::firmware {

// A device that has gone as far as it will.
struct Booted {
  sandbox::ScopedSandbox guest;
  sandbox::Options options;  // That it was started with.
  Watch watch;
  std::string init;
  bool settled = false;
  std::string panic;  // If the kernel died; the guest is then gone.
  device::Survey survey;
  std::vector<Service> services;
  std::vector<device::Pair> interventions;  // The host's; `survey` has the stand-in's.
  std::vector<std::string> failed_inits;
  Json environment;
  std::string starvation;  // How the lab did not keep up, if that may have changed the result.

  [[nodiscard]] bool usable() const { return panic.empty() && survey.alive; }
};

// Boots the tree in `archive`, with up to three inits, and returns the attempt that got furthest.
Expected<Booted> Boot(jobs::Context& context, const Settings& settings, const Json& rootfs,
                      const Hints& hints, const Path& archive);

}  // namespace blastcell::firmware

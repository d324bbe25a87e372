#pragma once
#include <string>

#include "jobs/firmware/services.h"
#include "jobs/firmware/settings.h"
#include "jobs/firmware/standin.h"
#include "jobs/firmware/unpack_result.h"

namespace blastcell::firmware {

// A device that has gone as far as it will.
struct Booted {
  jobs::Guest guest;
  Watch watch;
  std::string init;
  bool settled = false;
  std::string panic;  // If the kernel died; the guest is then gone.
  device::Survey survey;
  std::vector<ProbedService> services;
  std::vector<Intervention> interventions;  // The host's; `survey` has the stand-in's.
  std::vector<std::string> failed_inits;
  StandIn::Description stand_in;
  std::string starvation;  // How the lab did not keep up, if that may have changed the result.

  [[nodiscard]] bool usable() const { return panic.empty() && survey.alive; }
};

// Boots the tree in `archive`, with up to three inits, and returns the boot that got furthest.
Expected<Booted> BootDevice(jobs::Context& context, const Settings& settings,
                            const Processor& processor, const Hints& hints, const Path& archive);

}  // namespace blastcell::firmware

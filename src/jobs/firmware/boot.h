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
  Goal goal;
  Shims shims;  // The user's, and the repairs.
  std::string init;
  bool settled = false;
  size_t reboots = 0;
  std::string panic;  // If the kernel died or hangs.
  device::Survey survey;
  device::Survey unaided;  // Before the lab started its web server.
  std::vector<ProbedService> services;
  std::vector<Intervention> interventions;  // The host's; `survey` has the stand-in's.
  std::string starvation;  // How the lab did not keep up, if that may have changed the result.
  bool ran_out_of_time = false;  // While it was probed.

  // Of all tries together.
  size_t tries = 0;
  std::vector<std::string> failed_inits;
  StandIn::Description stand_in;

  [[nodiscard]] bool usable() const { return panic.empty() && survey.alive; }
  [[nodiscard]] bool MeetsGoal() const;
  [[nodiscard]] bool LeavesWebServerAlone() const;
};

// Starts the device in a stand-in that holds its files, lets it settle, and probes it.
Status BootOnce(Booted& booted, const device::Plan& plan, Deadline deadline, Millis timeout);
Status StartWebServerAlone(Booted& booted, Deadline deadline, Millis timeout);  // And probes again.

}  // namespace blastcell::firmware

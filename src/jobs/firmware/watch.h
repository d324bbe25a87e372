#pragma once
#include <string>
#include <vector>

#include "engine/sandbox/lag_monitor.h"
#include "jobs/firmware/device.h"
#include "jobs/firmware/judge/boot.h"
#include "jobs/job.h"

namespace blastcell::firmware {

// Follows one booting device, records what changes, and keeps us plugged into its LAN.
class Watch {
 public:
  // Times count from `start`.
  Watch(jobs::Context& context, sandbox::Sandbox& guest, Deadline start)
      : context_(&context), guest_(&guest), start_(start) {}

  // Returns true once the device is idle and no longer changes, or its init or its one program has
  // ended; false at the deadline or on a request to finish.
  // Time that `monitor` finds lost is not time in which the device was calm.
  Expected<bool> Settle(Deadline deadline, sandbox::LagMonitor& monitor);
  void NotePortAnswered();

  [[nodiscard]] const device::Interface& lan() const { return lan_; }  // No name: none.
  [[nodiscard]] bool has_own_wan() const;
  [[nodiscard]] const std::vector<Observation>& observations() const { return observations_; }
  [[nodiscard]] Stage stage() const { return JudgeStage(observations_).stage; }

 private:
  Status FollowLan();
  Status Knock();
  void Record();  // Adds `now_` to the observations, if it has changed.

  jobs::Context* context_;
  sandbox::Sandbox* guest_;
  Deadline start_;
  device::Survey survey_;
  device::Interface lan_;
  Observation now_;
  std::vector<Observation> observations_;
};

// Where a client finds a listener, given the device's address on the client's side. Empty if the
// listener is bound to another address.
std::string AddressFor(const device::Listener& listener, const std::string& side);

}  // namespace blastcell::firmware
